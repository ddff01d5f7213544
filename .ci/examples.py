"""Runs the examples of the docs and compares what they print: examples.py HOST:PORT PAGE...

A `console` block holds shell commands, and a `pycon` block a Python session. A table row is an example if
it has a command, and then a cell that begins with its output. Those of one page run in order, in an empty
folder, with that server in place of the default one and $KNIGHT as `knight`.

In the help of each command, an example's output follows it on its line, unless that is a # comment.
Anywhere, ... stands for any text.
"""

import contextlib
import doctest
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# A command, and what it prints.
Example = tuple[str, str]


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def shell(command: str) -> subprocess.CompletedProcess[str]:
    path = f"{Path(os.environ['KNIGHT']).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        timeout=60,
        check=False,
    )


def in_page(page: str) -> Iterator[Example]:
    for block in blocks(page, "console"):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, expected = re.split(r"(?<!\\)\n", example, maxsplit=1)
            yield command, expected
    for command, expected in re.findall(
        r"^\| `(knight [^`]*)` \| `([^`]*)`", page, re.MULTILINE
    ):
        yield command.replace("\\|", "|"), expected


def in_help() -> Iterator[Example]:
    commands = re.findall(r"^  ([a-z]+)  ", shell("knight --help").stdout, re.MULTILINE)
    for command in ["", *(name for name in commands if name != "help")]:
        text = shell(f"knight {command} --help").stdout
        yield from re.findall(
            r"^  (knight \S+(?: \S+)*)  +([^#\s].*)", text, re.MULTILINE
        )


def passes(example: Example) -> bool:
    """Whether a command succeeds and prints what is expected."""
    command, expected = example
    run = shell(command)
    # The docs fold JSON onto fewer lines.
    join = "" if expected.startswith("{") else " "
    pattern = ".*".join(map(re.escape, join.join(expected.split()).split("...")))
    if run.returncode == 0 and re.fullmatch(pattern, join.join(run.stdout.split())):
        return True
    print(f"$ {command}\n{run.stdout}but the example has\n{expected}")
    return False


def run_python(page: str, name: str) -> list[bool]:
    session = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(session, {}, name, name, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    return [False] * failed + [True] * (attempted - failed)


def report(name: str, results: list[bool]) -> bool:
    print(f"{name}: {sum(results)} of {len(results)} examples pass")
    return bool(results) and all(results)


def main(address: str, names: list[str]) -> int:
    pages = {
        name: Path(name).read_text().replace("127.0.0.1:50051", address)
        for name in names
    }
    verdicts = []
    for name, page in pages.items():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            verdicts.append(
                report(name, [*map(passes, in_page(page)), *run_python(page, name)])
            )
    verdicts.append(report("--help", [*map(passes, in_help())]))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
