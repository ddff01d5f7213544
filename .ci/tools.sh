# shellcheck shell=bash
# What the scripts share: installing missing tools, and a server to test. Source this from the root.

work=$PWD/target/ci
mkdir -p "$work"
export PATH=$PATH:/usr/sbin:$work/tools/bin PYTHONDONTWRITEBYTECODE=1

# debian PACKAGE...
debian() {
    local package packages=() as_root=()
    for package; do
        dpkg-query -Wf '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || packages+=("$package")
    done
    ((${#packages[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
}

# conda_forge COMMAND..., each in a package of the same name
conda_forge() {
    local tool packages=() verb=create
    for tool; do
        command -v "$tool" >/dev/null || packages+=("$tool")
    done
    ((${#packages[@]})) || return 0
    [[ -d $work/tools/conda-meta ]] && verb=install
    micromamba "$verb" -y -p "$work/tools" -c conda-forge "${packages[@]}" >/dev/null
}

# crate COMMAND VERSION: builds a tool from crates.io, unoptimised because it runs only briefly.
crate() {
    command -v "$1" >/dev/null ||
        cargo install --quiet --locked --debug "$1@$2" \
            --config profile.dev.debug=false --config 'profile.dev.package."*".opt-level=0'
}

# venv NAME PIP_ARGUMENT...: fills a Python environment and puts it first on the PATH.
venv() {
    local folder=$work/$1-venv
    shift
    [[ -x $folder/bin/python ]] || python3 -m venv "$folder"
    "$folder/bin/python" -m pip install -q --disable-pip-version-check "$@"
    export PATH=$folder/bin:$PATH
}

# serve: runs $KNIGHT on a free port, which it leaves in $address, until the script ends.
serve() {
    local log=$work/server-$$.log
    : >"$log"
    "$KNIGHT" serve --listen 127.0.0.1:0 2>"$log" &
    server=$!
    trap 'kill -INT "$server"; wait "$server"' EXIT
    for _ in {1..300}; do
        address=$(sed -n 's/.*listening on \([0-9.:]*\).*/\1/p' "$log")
        [[ -z $address ]] || return 0
        sleep 0.1
    done
    cat "$log" >&2
    return 1
}
