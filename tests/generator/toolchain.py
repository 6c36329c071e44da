"""Build and run a pack in one configuration."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support.toolchain import LDC

from .tree import Program, write

BUILD_SECONDS = 600
RUN_SECONDS = 60


@dataclass(frozen=True)
class Config:
    name: str
    flags: str
    options: str = "verify-each"


ORACLE = Config("O0", "-O0")

# Configurations in which every rewrite is on.
STRONG = (
    Config("O2", "-O2"),
    Config("check", "-O2", "verify-each;check"),
    Config("thin-lto", "-O2 -flto=thin"),
    Config("O3", "-O3 -release -g"),
    Config("full-lto", "-O3 -flto=full"),
)
WEAK = (Config("O1", "-O1"), Config("Os", "-Os"), Config("Oz", "-Oz"))


@dataclass(frozen=True)
class Outcome:
    """`fault` names the step that went wrong, if any, and `messages` is what it said."""

    fault: str | None
    messages: str
    checksums: dict[int, str] = field(default_factory=dict)
    rewrites: frozenset[tuple[str, int]] = frozenset()


def read_log(log: str) -> frozenset[tuple[str, int]]:
    """Each rewrite with the seed of the program in one of whose functions it was made."""
    rows = (line.split("\t") for line in log.splitlines())
    return frozenset(
        (rewrite, int(owner[1]))
        for _, _, rewrite, _, function in rows
        if (owner := re.search(r"\dp(\d+)_(?:main|f|C)", function))
    )


def execute(command: list[str], directory: Path, seconds: int, options: str) -> tuple[bool, str]:
    try:
        done = subprocess.run(
            command,
            cwd=directory,
            env={**os.environ, "DRTOPT": options},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False, f"{command[0]} did not finish in {seconds} s\n"
    status = f"{command[0]} ended with status {done.returncode}\n" if done.returncode else ""
    return done.returncode == 0, done.stdout + status


@dataclass(frozen=True)
class Toolchain:
    """Without a plugin, builds use LLVM's passes alone."""

    plugin: Path | None

    def command(self, config: Config, files: Sequence[str]) -> list[str]:
        is_lto = "-flto" in config.flags
        command = [LDC.program, *LDC.use_lld, *config.flags.split(), *files, "-of=pack"]
        command += [] if is_lto else ["--singleobj"]
        if self.plugin is None or config == ORACLE:
            return [*command, "--disable-d-passes"]
        command.append(f"--plugin={self.plugin}")
        return [*command, f"-L--load-pass-plugin={self.plugin}"] if is_lto else command

    def script(self, config: Config, files: Sequence[str]) -> str:
        """A shell line that does what `run` does."""
        build = shlex.join(self.command(config, files))
        return f"DRTOPT={shlex.quote(config.options)} {build} && ./pack"

    def run(self, pack: Sequence[Program], config: Config) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="drtopt-fuzz-") as name:
            directory = Path(name)
            log = directory / "rewrites.log"
            log.touch()
            command = self.command(config, write(pack, directory))
            options = f"{config.options};log={log}"
            built, messages = execute(command, directory, BUILD_SECONDS, options)
            if not built:
                return Outcome("build", messages)
            ran, output = execute(["./pack"], directory, RUN_SECONDS, options)
            printed = re.findall(r"^(\d+) ([0-9a-f]{8})$", output, re.MULTILINE)
            checksums = {int(seed): checksum for seed, checksum in printed}
            return Outcome(None if ran else "run", output, checksums, read_log(log.read_text()))
