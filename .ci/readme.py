"""Runs the README's `console` blocks and compares what they print: readme.py HOST:PORT

The commands get that server in place of the default one, and $KNIGHT as `knight`.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def examples(readme: str) -> Iterator[tuple[str, str]]:
    for block in re.findall(
        r"^```console\n(.*?)^```", readme, re.DOTALL | re.MULTILINE
    ):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, output = re.split(r"(?<!\\)\n", example, maxsplit=1)
            yield command, output


def main(address: str) -> int:
    path = f"{Path(os.environ['KNIGHT']).parent}{os.pathsep}{os.environ['PATH']}"
    passed = failed = 0
    for command, expected in examples(Path("README.md").read_text()):
        script = command.replace("127.0.0.1:50051", address)
        run = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            text=True,
            timeout=60,
            check=False,
        )
        # The README folds JSON onto fewer lines.
        if run.returncode == 0 and "".join(run.stdout.split()) == "".join(
            expected.split()
        ):
            passed += 1
        else:
            failed += 1
            print(f"$ {command}\n{run.stdout}but the README has\n{expected}")
    print(f"README: {passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
