"""Runs the examples of the docs and compares what they print: examples.py HOST:PORT PAGE...

A `console` block holds shell commands, and a `pycon` block a Python session. Those of one page run in
order, in an empty folder, with that server in place of the default one and $KNIGHT as `knight`.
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


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def run_commands(page: str) -> Iterator[bool]:
    """Says for each command whether it succeeded and printed what the page says."""
    path = f"{Path(os.environ['KNIGHT']).parent}{os.pathsep}{os.environ['PATH']}"
    for block in blocks(page, "console"):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, expected = re.split(r"(?<!\\)\n", example, maxsplit=1)
            run = subprocess.run(
                ["bash", "-o", "pipefail", "-c", command],
                env={**os.environ, "PATH": path},
                stdout=subprocess.PIPE,
                text=True,
                timeout=60,
                check=False,
            )
            # The docs fold JSON onto fewer lines.
            join = "" if expected.startswith("{") else " "
            is_same = join.join(run.stdout.split()) == join.join(expected.split())
            if run.returncode != 0 or not is_same:
                print(f"$ {command}\n{run.stdout}but the page has\n{expected}")
            yield run.returncode == 0 and is_same


def run_python(page: str, name: str) -> list[bool]:
    session = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(session, {}, name, name, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    return [False] * failed + [True] * (attempted - failed)


def main(address: str, names: list[str]) -> int:
    status = 0
    for name in names:
        page = Path(name).read_text().replace("127.0.0.1:50051", address)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            results = [*run_commands(page), *run_python(page, name)]
        print(f"{name}: {sum(results)} of {len(results)} examples pass")
        if not results or not all(results):
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
