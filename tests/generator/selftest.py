"""Tests of the generator and the shrinker. They need LDC but not the plugin."""

import tempfile
import unittest
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from .__main__ import REWRITES, report_shares
from .campaign import check, reduce, save
from .generate import generate
from .shrink import Pack, shrink
from .toolchain import ORACLE, Config, Toolchain, read_log
from .tree import PRELUDE, lines, sources


def text_of(pack: Pack) -> str:
    return "\n".join(line for program in pack for line in lines(program.declarations))


@dataclass(frozen=True)
class Miscompiler(Toolchain):
    """Uses another prelude in every build but the oracle's."""

    prelude: Path

    def command(self, config: Config, files: Sequence[str]) -> list[str]:
        if config != ORACLE:
            files = [str(self.prelude) if name == PRELUDE.name else name for name in files]
        return super().command(config, files)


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
            self.assertTrue(report_shares(Counter(enough), 100))
            self.assertFalse(report_shares(Counter(enough | {"arena": 4}), 100))

    def test_shrinking_keeps_only_what_the_failure_needs(self) -> None:
        pack = tuple(map(generate, range(1, 21)))
        small = shrink(pack, lambda candidate: "assumeSafeAppend" in text_of(candidate), 5000)
        self.assertRegex(
            text_of(small), r"\A[^\n]*_main\(uint seed\) {\s+uint\[\] (v\d+);\s+\1.assumeSafeAppend\(\);\n}\Z"
        )

    def test_shrinking_stops_at_its_limit(self) -> None:
        calls = []

        def never(candidate: Pack) -> bool:
            calls.append(candidate)
            return False

        self.assertEqual(shrink([generate(1)], never, 5), (generate(1),))
        self.assertEqual(len(calls), 5)

    def test_a_planted_fault_is_isolated_shrunk_and_saved(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            prelude = Path(name, "wrong.d")
            prelude.write_text(PRELUDE.read_text().replace("total += fun(i);", "total += fun(i) + 1;"))
            toolchain = Miscompiler(None, prelude)
            failure, _ = check(toolchain, tuple(map(generate, range(1, 31))), [Config("wrong", "-O0")])
            assert failure is not None
            self.assertEqual(failure.fault, "checksum")
            small = reduce(toolchain, failure, 25)
            self.assertEqual(len(small), 1)
            self.assertLess(len(text_of(small)), len(text_of(failure.suspects[:1])) / 2)

            saved = Path(name, "saved")
            save(toolchain, small, failure.config, saved)
            self.assertIn("apply(", (saved / "entries.d").read_text() + (saved / "callees.d").read_text())
            oracle, _, wrong = (part.splitlines()[2] for part in (saved / "report.txt").read_text().split("# ")[1:])
            self.assertNotEqual(oracle, wrong)
