"""Compare packs with the oracle, and reduce and save those that differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .shrink import Pack, shrink
from .toolchain import ORACLE, Config, Outcome, Toolchain
from .tree import write


@dataclass(frozen=True)
class Failure:
    pack: Pack
    config: Config
    fault: str
    suspects: Pack  # the programs whose line is wrong or missing


def compare(pack: Pack, config: Config, expected: Outcome, got: Outcome) -> Failure | None:
    if got.fault is None and got.checksums == expected.checksums:
        return None
    wrong = tuple(p for p in pack if got.checksums.get(p.seed) != expected.checksums[p.seed])
    return Failure(pack, config, got.fault or "checksum", wrong)


def check(toolchain: Toolchain, pack: Pack, configs: Sequence[Config]) -> tuple[Failure | None, set[tuple[str, int]]]:
    """The pack's first failure, if any, and the rewrites made in its programs."""
    rewrites: set[tuple[str, int]] = set()
    expected = toolchain.run(pack, ORACLE)
    if expected.fault or len(expected.checksums) != len(pack):
        return Failure(pack, ORACLE, expected.fault or "checksum", ()), rewrites
    for config in configs:
        got = toolchain.run(pack, config)
        rewrites |= got.rewrites
        if failure := compare(pack, config, expected, got):
            return failure, rewrites
    return None, rewrites


def reduce(toolchain: Toolchain, failure: Failure, attempts: int) -> Pack:
    """Isolate the program at fault and shrink it."""

    def fails(pack: Pack) -> bool:
        again, _ = check(toolchain, pack, [failure.config])
        if again is None or again.config != failure.config:
            return False
        # A crash and a wrong checksum are two faces of one miscompile.
        return (again.fault == "build") == (failure.fault == "build")

    if failure.config == ORACLE:
        # The generator's own fault. Any broken candidate would seem to reproduce it.
        return failure.pack
    # Inlining depends on the rest of the pack, so a program may not fail alone.
    first = failure.suspects[:1]
    return shrink(first if first and fails(first) else failure.pack, fails, attempts)


def save(toolchain: Toolchain, pack: Pack, config: Config, directory: Path) -> None:
    """Write the sources, and a report with the commands and what each printed."""
    files = write(pack, directory)
    runs = {
        "The oracle": (toolchain, ORACLE),
        "Without the plugin": (replace(toolchain, plugin=None), config),
        "The failure": (toolchain, config),
    }
    report = (
        f"# {title}\n{tools.script(how, files)}\n{tools.run(pack, how).messages}\n"
        for title, (tools, how) in runs.items()
    )
    (directory / "report.txt").write_text("".join(report))
