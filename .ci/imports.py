"""Checks that the files and folders of src/ import each other in one direction only.

A name that is re-exported counts as an import from the file that defines it.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

Module = tuple[str, ...]

# Each may import only those after it.
LAYERS = ["cli", "server", "api", "solver", "board"]


def read(file: Path) -> tuple[Module, str]:
    """A file's module, and its code without comments and tests."""
    parts = file.relative_to("src").with_suffix("").parts
    code = re.split(r"#\[cfg\(test\)\]\nmod tests \{", file.read_text())[0]
    code = re.sub(r"//.*", "", code)
    return (parts[:-1] if parts[-1] == "mod" else parts), code


def paths(code: str) -> Iterator[list[str]]:
    """Every path with a `::` in it, with `a::{b, c}` spelled out."""
    group = re.compile(r"([\w:]+)::\{([^{}]*)\}")
    while found := group.search(code):
        names = (f"{found[1]}::{name.strip()}" for name in found[2].split(","))
        code = code[: found.start()] + ", ".join(names) + code[found.end() :]
    return (path.split("::") for path in re.findall(r"\w+(?:::\w+)+", code))


def resolve(modules: dict[Module, str], at: Module, path: list[str]) -> Module:
    """The file that defines what a path names, seen from a module."""
    for name in path:
        if name in ("crate", "super"):
            at = () if name == "crate" else at[:-1]
        elif (*at, name) in modules:
            at = (*at, name)
        elif name != "self":
            uses = " ".join(re.findall(r"\buse [^;]*;", modules.get(at, "")))
            for used in paths(uses):
                if used[-1] == name and is_ours(modules, at, used):
                    return resolve(modules, at, used)
            break
    return at


def is_ours(modules: dict[Module, str], at: Module, path: list[str]) -> bool:
    return path[0] in ("crate", "super", "self") or (*at, path[0]) in modules


def main() -> int:
    files = (file for file in Path("src").rglob("*.rs") if "test" not in str(file))
    modules = dict(map(read, files))
    graph: dict[str, set[str]] = {above: {below} for above, below in pairwise(LAYERS)}
    for module, code in modules.items():
        code = re.sub(r"pub(\(\w+\))? use [^;]*;", "", code)
        for path in paths(code):
            if not is_ours(modules, module, path):
                continue
            # Compare the two where their paths fork, so that whole folders count too.
            source, target = (*module, "mod"), (*resolve(modules, module, path), "mod")
            for depth, (one, other) in enumerate(zip(source, target, strict=False), 1):
                if one != other:
                    importer = graph.setdefault("/".join(source[:depth]), set())
                    importer.add("/".join(target[:depth]))
                    break
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        print("an import cycle:", " -> ".join(reversed(error.args[1])))
        return 1
    print(f"no import cycle among {len(modules)} files")
    return 0


if __name__ == "__main__":
    sys.exit(main())
