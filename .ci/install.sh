# shellcheck shell=bash
# Functions that install what a script needs, if it is missing. Source this from the project's root.

work=$PWD/target/ci
mkdir -p "$work"
export PATH=$PATH:/usr/sbin:$work/tools/bin PYTHONDONTWRITEBYTECODE=1

# debian COMMAND:PACKAGE...
debian() {
    local need packages=() as_root=()
    for need; do
        command -v "${need%:*}" >/dev/null || packages+=("${need#*:}")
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

# venv NAME PIP_ARGUMENT...: fills a Python environment and puts it first on the PATH.
venv() {
    local folder=$work/$1-venv
    shift
    [[ -x $folder/bin/python ]] || python3 -m venv "$folder"
    "$folder/bin/python" -m pip install -q --disable-pip-version-check "$@"
    export PATH=$folder/bin:$PATH
}
