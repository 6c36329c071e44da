"""Build and run a pack in one configuration."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support.toolchain import DIST, LDC, PLUGIN

from .tree import Program, sources, write

BUILD_SECONDS = 600
RUN_SECONDS = 120


@dataclass(frozen=True)
class Config:
    name: str
    flags: str
    options: str = "verify-each"


UNOPTIMISED = Config("O0", "-O0 --singleobj")
CHECK_MODE = Config("check", "-O2 --singleobj", "verify-each;check")

# Configurations in which every rewrite is on.
STRONG = (
    Config("O2", "-O2 --singleobj"),
    CHECK_MODE,
    Config("thin-lto", "-O2 -flto=thin"),
    Config("O3", "-O3 -release -g --singleobj"),
    Config("full-lto", "-O3 -release -flto=full"),
    Config("separate", "-O3 -release"),
    Config("linkonce", "-O2 -release --linkonce-templates"),
)
WEAK = tuple(Config(level, f"-{level} --singleobj") for level in ("O1", "Os", "Oz"))


@dataclass(frozen=True)
class Outcome:
    """What each program printed, by seed. If the pack did not build, `errors` says why."""

    errors: str = ""
    outputs: dict[int, str] = field(default_factory=dict)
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
class Compiler:
    """A command that takes ldc2's arguments."""

    words: tuple[str, ...]
    lto_flags: tuple[str, ...] = ()
    # For the programs that it builds.
    run_flags: tuple[str, ...] = ()

    def command(self, config: Config, files: Sequence[str]) -> list[str]:
        lto_flags = self.lto_flags if "-flto" in config.flags else ()
        # No `-of`, which implies `--singleobj`. The executable is named after the first file.
        return [*self.words, *LDC.use_lld, *config.flags.split(), *lto_flags, *files]

    def invocation(self, seed: int) -> list[str]:
        return ["./entries", str(seed), *self.run_flags]

    def run(self, pack: Sequence[Program], config: Config) -> Outcome:
        """Each program runs in a process of its own, so that the gauges show no other."""
        with tempfile.TemporaryDirectory(prefix="drtopt-fuzz-") as name:
            directory = Path(name)
            log = directory / "rewrites.log"
            log.touch()
            options = f"{config.options};log={log}"
            built, messages = execute(self.command(config, write(pack, directory)), directory, BUILD_SECONDS, options)
            if not built:
                return Outcome(messages)
            outputs = {}
            for program in pack:
                ran, output = execute(self.invocation(program.seed), directory, RUN_SECONDS, options)
                outputs[program.seed] = output if ran else f"failed: {output}"
            return Outcome("", outputs, read_log(log.read_text()))

    def run_once(self, pack: Sequence[Program], config: Config, cache: Path) -> Outcome:
        """Like `run`, for a compiler that does not change between campaigns."""
        files = sources(pack)
        key = json.dumps([LDC.version, self.command(config, list(files)), files])
        entry = cache / hashlib.sha256(key.encode()).hexdigest()
        if entry.exists():
            return Outcome("", dict(json.loads(entry.read_text())))
        outcome = self.run(pack, config)
        if not outcome.errors and not any(output.startswith("failed") for output in outcome.outputs.values()):
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=cache, delete=False) as draft:
                json.dump(list(outcome.outputs.items()), draft)
            Path(draft.name).replace(entry)
        return outcome

    def script(self, config: Config, files: Sequence[str], seed: int) -> str:
        """A shell line that does what `run` does."""
        build, run = shlex.join(self.command(config, files)), shlex.join(self.invocation(seed))
        return f"DRTOPT={shlex.quote(config.options)} {build} && {run}"


def without_plugin(flags: Sequence[str] = ()) -> Compiler:
    return Compiler((LDC.program, "--disable-d-passes", *flags))


def with_plugin(flags: Sequence[str] = ()) -> Compiler:
    plugin = PLUGIN.absolute()
    return Compiler((LDC.program, f"--plugin={plugin}", *flags), (f"-L--load-pass-plugin={plugin}",))


def with_command(flags: Sequence[str] = ()) -> Compiler:
    return Compiler((str(DIST.absolute() / "bin/drtopt"), LDC.program, *flags))
