"""Compare packs with the oracle, and reduce and save those that differ."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from .judge import LIMITS, Limit, first_fault, parse
from .shrink import Pack, shrink
from .toolchain import CHECK_MODE, UNOPTIMISED, Compiler, Config, Outcome
from .tree import write

# The oracle did not build or run, which is the generator's own fault.
INVALID = "invalid"
# Two faces of one miscompile.
WRONG_RESULT = ("checksum", "crash")


@dataclass(frozen=True)
class Failure:
    pack: Pack
    config: Config
    fault: str
    seed: int  # of the program at fault, or of the first if the pack did not build
    detail: str

    def __str__(self) -> str:
        return f"seed {self.seed}: {self.fault} fault in {self.config.name}: {self.detail}"


@dataclass(frozen=True)
class Campaign:
    subject: Compiler
    oracle: Compiler
    cache: Path
    limits: dict[str, Limit] = field(default_factory=lambda: LIMITS)

    def compare(self, pack: Pack, config: Config, expected: Outcome, got: Outcome) -> list[Failure]:
        if errors := expected.errors or got.errors:
            return [Failure(pack, config, INVALID if expected.errors else "build", pack[0].seed, errors)]
        # Check mode keeps slots apart and alive in order to poison them.
        limits = {name: it for name, it in self.limits.items() if config != CHECK_MODE or name != "stack"}
        failures = []
        for seed, output in got.outputs.items():
            right, reading = parse(expected.outputs[seed]), parse(output)
            if right is None or right["finalized"]:
                failures.append(Failure(pack, config, INVALID, seed, expected.outputs[seed].strip()))
            elif reading is None:
                failures.append(Failure(pack, config, "crash", seed, output.strip()))
            elif fault := first_fault(right, reading, limits):
                detail = f"{reading[fault]} where the oracle has {right[fault]}"
                failures.append(Failure(pack, config, fault, seed, detail))
        return failures

    def check(self, pack: Pack, config: Config) -> tuple[list[Failure], frozenset[tuple[str, int]]]:
        """The pack's failures, and the rewrites made in its programs."""
        got = self.subject.run(pack, config)
        return self.compare(pack, config, self.oracle.run_once(pack, config, self.cache), got), got.rewrites

    def check_generator(self, pack: Pack, config: Config) -> list[Failure]:
        """A program whose result depends on the level has unspecified behaviour."""
        expected = self.oracle.run(pack, UNOPTIMISED)
        got = self.oracle.run_once(pack, config, self.cache)
        return replace(self, limits={"finalized": LIMITS["finalized"]}).compare(pack, config, expected, got)

    def reduce(self, failure: Failure, attempts: int) -> Pack:
        """Isolate the program at fault and shrink it."""
        config = failure.config
        faults = WRONG_RESULT if failure.fault in WRONG_RESULT else (failure.fault,)
        # -O0 is quicker, and crashes reliably on a candidate that has lost an assignment that it needs.
        level = config if failure.fault in self.limits else UNOPTIMISED

        def fails(pack: Pack) -> bool:
            expected = self.oracle.run(pack, level)
            if expected.errors:
                return False
            return any(
                it.fault in faults for it in self.compare(pack, config, expected, self.subject.run(pack, config))
            )

        alone = tuple(program for program in failure.pack if program.seed == failure.seed)
        if failure.fault == INVALID:
            # Any broken candidate would seem to reproduce it.
            return failure.pack
        # Inlining depends on the rest of the pack, so a program may not fail alone.
        return shrink(alone if fails(alone) else failure.pack, fails, attempts)

    def save(self, pack: Pack, failure: Failure, directory: Path) -> None:
        """Write the sources, and a report with the commands and what each printed."""
        files = write(pack, directory)
        seed = failure.seed if any(program.seed == failure.seed for program in pack) else pack[0].seed
        runs = {
            "Unoptimised": (self.oracle, UNOPTIMISED),
            "The oracle": (self.oracle, failure.config),
            "The failure": (self.subject, failure.config),
        }
        report = ""
        for title, (compiler, config) in runs.items():
            outcome = compiler.run(pack, config)
            report += f"# {title}\n{compiler.script(config, files, seed)}\n{outcome.errors or outcome.outputs[seed]}\n"
        (directory / "report.txt").write_text(report)
