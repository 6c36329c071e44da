"""Builds and runs one of the compiler's tests: python -m runnable.run NAME FOLDER"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from runnable.selection import REQUIRED, folder
from support.toolchain import CACHE, DIST, LDC, NO_ORACLE, PLUGIN

# The tests give their flags as DMD spells them, which is how ldmd2 takes them.
COMPILER = ["ldmd2", "-O", "-inline", "-Irunnable", "-od=objects", "-of=program"]
SECONDS = 300
STOCK = ["--disable-d-passes"]


class Program:
    """A test, and the settings in its comments."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.text = (folder() / f"{name}.d").read_text(errors="replace")

    def setting(self, name: str) -> list[str]:
        lines = re.findall(rf"\b{name}(?:\([\w ]*linux[\w ]*\))?:(.*)", self.text)
        return " ".join(lines).replace("${RESULTS_DIR}", "results").split()

    def build_command(self, flags: list[str]) -> list[str]:
        sources = [f"runnable/{source}" for source in (f"{self.name}.d", *self.setting("EXTRA_SOURCES"))]
        return [*COMPILER, *flags, *self.setting("REQUIRED_ARGS"), *sources]

    def accepts(self, output: str) -> bool:
        """An expected output with a `$` in it is a pattern, which is not checked."""
        expected = re.search(r"RUN_OUTPUT:\s*-{3,}\n([^$]*?)^-{3,}", self.text, re.MULTILINE)
        return expected is None or expected[1].split() == output.split()

    def passes(self, directory: Path, with_drtopt: bool) -> bool:
        """With drtopt it has the inline paths, and runs on our collector and then on druntime's."""
        shutil.rmtree(directory, ignore_errors=True)
        (directory / "results/runnable").mkdir(parents=True)
        (directory / "runnable").symlink_to(folder())
        flags = [f"--plugin={PLUGIN.absolute()}"] if with_drtopt else STOCK
        run = ["./program", *self.setting("EXECUTE_ARGS")]
        runs = [run]
        if with_drtopt and not {"-betterC", "-defaultlib="} & set(self.setting("REQUIRED_ARGS")):
            # Apart, since a test's own flags may reject it.
            lib = DIST.absolute() / "lib"
            subprocess.run([LDC.program, "-c", lib / "drtopt_gc.d", f"-of={directory}/gc.o"], check=True)
            flags += ["gc.o", str(lib / "drtopt-gc.o")]
            runs += [[*run, "--DRT-gcopt=gc:conservative"]] * ("rt_cmdline_enabled" not in self.text)
        if execute(self.build_command(flags), directory) is None:
            return False
        return all((output := execute(it, directory)) is not None and self.accepts(output) for it in runs)


def execute(command: list[str], directory: Path) -> str | None:
    """What it printed, unless it failed."""
    done = subprocess.run(
        ["timeout", str(SECONDS), *command],
        cwd=directory,
        env=os.environ | {"DRTOPT": "verify-each;collector"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    print(*command, f"\n{done.stdout}status {done.returncode}", flush=True)
    return None if done.returncode else done.stdout


def main(program: Program, directory: Path) -> None:
    """The oracle is built only to excuse a failure, and an excuse is remembered."""
    key = repr([LDC.version, program.text, program.build_command(STOCK), Path(__file__).read_text()])
    excuse = CACHE / "runnable" / hashlib.sha256(key.encode()).hexdigest()
    if not excuse.exists():
        if program.passes(directory, with_drtopt=True):
            return
        if program.name in REQUIRED or program.passes(directory, with_drtopt=False):
            sys.exit(f"{program.name} fails with drtopt")
        excuse.parent.mkdir(exist_ok=True)
        excuse.touch()
    sys.exit(f"{program.name} {NO_ORACLE}")


if __name__ == "__main__":
    main(Program(sys.argv[1]), Path(sys.argv[2]).resolve())
