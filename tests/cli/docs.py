"""Runs the commands that README.md and docs/*.md show: `python -m cli.docs FOLDER [PAGE...]`.

Each page is one bash session, in an empty folder under FOLDER with links to the checkout's `examples` and
`target/dist`, and with drtopt on PATH. Fenced blocks are taken in order:

    ```console          Each line after `$ ` is run and must succeed. It goes on after a final backslash.
                        The lines below it must be its output, stdout and stderr together, where `...` stands
                        for any text, also over several lines. With no lines below it, any output will do.
    ```LANG file=PATH   The block is written to PATH.

Other blocks are not run. `sh` is for commands that cannot be, such as those that install or benchmark.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from support.toolchain import DIST, ROOT

BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
SEPARATOR = "\x1e"


@dataclass(frozen=True)
class Step:
    line: int
    command: str
    expected: str = ""


def steps(text: str) -> Iterator[Step]:
    def line_of(offset: int) -> int:
        return text.count("\n", 0, offset) + 1

    for block in BLOCK.finditer(text):
        language, path, body = block.groups()
        if path:
            folder = shlex.quote(str(Path(path).parent))
            yield Step(line_of(block.start()), f"mkdir -p {folder} && printf %s {shlex.quote(body)} > {path}")
        elif language == "console":
            for shown in COMMAND.finditer(body):
                yield Step(line_of(block.start(3) + shown.start()), shown[1], shown[2])


def matches(expected: str, output: str) -> bool:
    def trimmed(text: str) -> str:
        return re.sub(r"(?m) +$", "", text).strip()

    parts = re.split(r"\s*\.\.\.\s*", trimmed(expected))
    return not expected or bool(re.fullmatch(".*".join(map(re.escape, parts)), trimmed(output), re.S))


def faults(page: Path, folder: Path) -> Iterator[str]:
    (folder / "target").mkdir(parents=True)
    (folder / "target/dist").symlink_to(DIST)
    (folder / "examples").symlink_to(ROOT / "examples")
    shown = list(steps(page.read_text()))
    script = "set -o pipefail\n" + "".join(f"{{ {step.command}\n}} || exit\nprintf {SEPARATOR}\n" for step in shown)
    environment = os.environ | {"PATH": f"{DIST}/bin:{os.environ['PATH']}"}
    session = subprocess.run(
        ["bash", "-c", f"exec 2>&1\n{script}"], cwd=folder, env=environment, input="", capture_output=True, text=True
    )
    *outputs, rest = session.stdout.split(SEPARATOR)
    print(f"{page}: ran {len(outputs)} of {len(shown)} steps")
    for step, output in zip(shown, outputs, strict=False):
        if not matches(step.expected, output):
            yield f"{page}:{step.line}: `{step.command}` printed\n{output}but the page shows\n{step.expected}"
    if len(outputs) < len(shown):
        step = shown[len(outputs)]
        yield f"{page}:{step.line}: `{step.command}` failed with status {session.returncode}\n{rest}"


def main(folder: str, *named: str) -> int:
    pages = [Path(page) for page in named] or [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
    found = [fault for page in pages for fault in faults(page, Path(folder, page.stem))]
    print(*found, sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
