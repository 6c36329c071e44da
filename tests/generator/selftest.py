"""Tests of the generator and the shrinker. They need LDC but not the plugin."""

import tempfile
import unittest
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

from .__main__ import REWRITES, report_shares
from .campaign import Campaign
from .generate import generate
from .judge import LIMITS, MEBIBYTE, first_fault
from .shrink import Pack, shrink
from .toolchain import UNOPTIMISED, Compiler, Config, read_log, without_plugin
from .tree import PRELUDE, Program, lines, sources


def text_of(pack: Pack) -> str:
    return "\n".join(line for program in pack for line in lines(program.declarations))


@dataclass(frozen=True)
class Miscompiler(Compiler):
    """Builds with another prelude."""

    prelude: Path = PRELUDE

    def command(self, config: Config, files: Sequence[str]) -> list[str]:
        return super().command(config, [str(self.prelude) if name == PRELUDE.name else name for name in files])


def planted(directory: Path, right: str, wrong: str) -> Campaign:
    """A campaign whose subject turns `right` into `wrong`, in the prelude."""
    assert right in PRELUDE.read_text()
    prelude = directory / "wrong.d"
    prelude.write_text(PRELUDE.read_text().replace(right, wrong))
    oracle = without_plugin()
    return Campaign(Miscompiler(oracle.words, prelude=prelude), oracle, directory / "oracle")


def programs_with(text: str, count: int) -> Pack:
    everything: Iterator[Program] = map(generate, range(1, 5000))
    return tuple(islice((program for program in everything if text in text_of((program,))), count))


class GeneratorTest(unittest.TestCase):
    def test_a_seed_fixes_its_program(self) -> None:
        self.assertEqual(sources([generate(7)]), sources([generate(7)]))
        self.assertNotEqual(text_of((generate(7),)).replace("p7_", "p8_"), text_of((generate(8),)))

    def test_rewrites_are_credited_to_the_program_that_owns_the_function(self) -> None:
        log = (
            "1\tentries\tfixed\t?\t_D7entries8p12_mainFkZv\n"
            "2\tentries\tfixed\t?\t_D7callees__T6p12_f3ZQiFkZk\n"
            "3\tentries\tcast\t?\t_D7callees5p7_C25visitMFZk\n"
            "4\tentries\tlookup\t?\t_D7prelude5resetFZv\n"
        )
        self.assertEqual(read_log(log), {("fixed", 12), ("cast", 7)})

    def test_a_rare_rewrite_fails_the_run(self) -> None:
        enough = dict.fromkeys(REWRITES, 5)
        with redirect_stdout(StringIO()):
            self.assertTrue(report_shares(Counter(enough), 1000))
            self.assertFalse(report_shares(Counter(enough | {"arena": 4}), 1000))

    def test_shrinking_keeps_only_what_the_failure_needs(self) -> None:
        in_entry = (it for it in programs_with("assumeSafeAppend", 9) if len(it.declarations) == 1)
        pack = (generate(1), generate(2), next(in_entry))
        small = shrink(pack, lambda candidate: "assumeSafeAppend" in text_of(candidate), 5000)
        self.assertRegex(
            text_of(small), r"\A[^\n]*_main\(uint seed\) {\s+uint\[\] (v\d+);\s+[^\n]*\1[^\n]*Append\(\);\n}\Z"
        )

    def test_shrinking_stops_at_its_limit(self) -> None:
        calls = []

        def never(candidate: Pack) -> bool:
            calls.append(candidate)
            return False

        self.assertEqual(shrink([generate(1)], never, 5), (generate(1),))
        self.assertEqual(len(calls), 5)

    def test_a_recursion_must_reach_nine_tenths_of_the_depth(self) -> None:
        oracle = dict.fromkeys(["checksum", *LIMITS], 0) | {"stack": 900}
        self.assertIsNone(first_fault(oracle, oracle | {"stack": 999}, LIMITS))
        self.assertEqual(first_fault(oracle, oracle | {"stack": 1001}, LIMITS), "stack")
        self.assertEqual(first_fault(oracle | {"stack": 0}, oracle | {"stack": 65}, LIMITS), "stack")

    def test_each_gauge_sees_a_planted_fault(self) -> None:
        entry = "    fillGlobals();"
        megabytes = f"opaque(new ubyte[{4 * MEBIBYTE}].ptr)"
        faults = {
            "stack": ("uint apply(Fun fun, uint rounds)\n{", "ulong[99] pad; opaque(pad.ptr);"),
            "finalized": (entry, "keptOwner.handle.resource = null;"),
            "live": (entry, f"__gshared void* held; held = {megabytes};"),
            "allocated": (entry, f"foreach (i; 0 .. {4 * MEBIBYTE // 16}) opaque(new long);"),
            "heap": (entry, f"GC.reserve({16 * MEBIBYTE});"),
        }
        pack = programs_with("apply(delegate uint(uint x) => p", 3)
        with tempfile.TemporaryDirectory() as name:
            for gauge, (place, code) in faults.items():
                with self.subTest(gauge):
                    failures, _ = planted(Path(name), place, place + code).check(pack, UNOPTIMISED)
                    self.assertEqual({failure.fault for failure in failures}, {gauge})

    def test_a_planted_fault_is_isolated_shrunk_and_saved(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            campaign = planted(Path(name), "total += fun(i);", "total += fun(i) + 1;")
            pack = (*map(generate, range(1, 4)), *programs_with("= apply(delegate uint(uint x) => x +", 3))
            failure = campaign.check(pack, UNOPTIMISED)[0][0]
            self.assertEqual(failure.fault, "checksum")
            small = campaign.reduce(failure, 12)
            self.assertEqual(len(small), 1)
            self.assertLess(len(text_of(small)), len(text_of((generate(failure.seed),))) * 0.75)

            saved = Path(name, "saved")
            campaign.save(small, failure, saved)
            self.assertIn("apply(", (saved / "entries.d").read_text() + (saved / "callees.d").read_text())
            _, oracle, wrong = (part.splitlines()[2] for part in (saved / "report.txt").read_text().split("# ")[1:])
            self.assertNotEqual(oracle.split()[0], wrong.split()[0])
