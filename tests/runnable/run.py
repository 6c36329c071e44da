"""Builds and runs one of the compiler's tests: python -m runnable.run NAME FOLDER"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from runnable.selection import REQUIRED, folder
from support.toolchain import CACHE, LDC, NO_ORACLE, PLUGIN

# The tests give their flags as DMD spells them, which is how ldmd2 takes them.
COMPILER = ["ldmd2", "-O", "-inline", "-Irunnable", "-od=objects", "-of=program"]
SECONDS = 300


class Program:
    """A test, and the settings in its comments."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.text = (folder() / f"{name}.d").read_text(errors="replace")

    def setting(self, name: str) -> list[str]:
        lines = re.findall(rf"\b{name}(?:\([\w ]*linux[\w ]*\))?:(.*)", self.text)
        return " ".join(lines).replace("${RESULTS_DIR}", "results").split()

    def build_command(self, flag: str) -> list[str]:
        sources = [f"runnable/{source}" for source in (f"{self.name}.d", *self.setting("EXTRA_SOURCES"))]
        return [*COMPILER, flag, *self.setting("REQUIRED_ARGS"), *sources]

    def accepts(self, output: str) -> bool:
        """An expected output with a `$` in it is a pattern, which is not checked."""
        expected = re.search(r"RUN_OUTPUT:\s*-{3,}\n([^$]*?)^-{3,}", self.text, re.MULTILINE)
        return expected is None or expected[1].split() == output.split()

    def passes(self, flag: str, directory: Path) -> bool:
        shutil.rmtree(directory, ignore_errors=True)
        (directory / "results/runnable").mkdir(parents=True)
        (directory / "runnable").symlink_to(folder())
        for command in (self.build_command(flag), ["./program", *self.setting("EXECUTE_ARGS")]):
            done = subprocess.run(
                ["timeout", str(SECONDS), *command],
                cwd=directory,
                env=os.environ | {"DRTOPT": "verify-each"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                check=False,
            )
            print(*command, f"\n{done.stdout}status {done.returncode}", flush=True)
            if done.returncode:
                return False
        return self.accepts(done.stdout)


def main(program: Program, directory: Path) -> None:
    """The oracle is built only to excuse a failure, and an excuse is remembered."""
    stock = "--disable-d-passes"
    key = repr([LDC.version, program.text, program.build_command(stock), Path(__file__).read_text()])
    excuse = CACHE / "runnable" / hashlib.sha256(key.encode()).hexdigest()
    if not excuse.exists():
        if program.passes(f"--plugin={PLUGIN.absolute()}", directory):
            return
        if program.name in REQUIRED or program.passes(stock, directory):
            sys.exit(f"{program.name} fails with the plugin")
        excuse.parent.mkdir(exist_ok=True)
        excuse.touch()
    sys.exit(f"{program.name} {NO_ORACLE}")


if __name__ == "__main__":
    main(Program(sys.argv[1]), Path(sys.argv[2]).resolve())
