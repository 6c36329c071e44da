"""Measures drtopt beside the same compiler without it, and checks that the programs' outputs match.

Times are elapsed seconds, the median of several interleaved runs. `speed-up` is stock time over ours.
Other ratios are ours over stock, so less is better. Means leave out the controls.
"""

import argparse
import sys

from bench import chart, collector_suites, compile_suites, idiom_suites, program_suites, results
from bench.measure import BenchError, Benchmark, Effort
from support.toolchain import ROOT

# Each suite's tables, and each table's rows.
SUITES: dict[str, dict[str, dict[str, Benchmark]]] = {
    "unseen": {"unseen": program_suites.UNSEEN},
    "dub": {"dub": program_suites.DUB},
    "escaping": {"escaping": program_suites.ESCAPING},
    "druntime": {"druntime": collector_suites.DRUNTIME},
    "live-heap": {"live-heap": collector_suites.LIVE_HEAP},
    "real": {"real": program_suites.REAL},
    "idioms": {"idioms": idiom_suites.IDIOMS},
    "boehm": {"boehm": idiom_suites.BOEHM},
    "compile": {"compile": compile_suites.PHOBOS, "scaling": compile_suites.SCALING},
}
PAGE = ROOT / "docs/benchmarks.md"
CHART = ROOT / "docs/speedups.svg"


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not '{text}'")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: all of them)")
    parser.add_argument("--only", metavar="NAMES", help="run only these benchmarks, separated by commas")
    parser.add_argument("--rounds", type=count, default=5, metavar="N", help="repeats of a run (5)")
    parser.add_argument("--builds", type=count, default=1, metavar="N", help="repeats of a build (1)")
    parser.add_argument("--publish", action="store_true", help="put the tables that are measured in docs/benchmarks.md")
    parser.add_argument(
        "--chart",
        action="store_true",
        help="draw docs/speedups.svg from each benchmark's latest result; measure only what is named",
    )
    return parser


def select(suites: list[str], only: list[str]) -> dict[str, dict[str, Benchmark]]:
    for suite in suites:
        if suite not in SUITES:
            raise BenchError(f"no suite '{suite}'; there are {', '.join(SUITES)}")
    tables = {title: table for suite in suites for title, table in SUITES[suite].items()}
    known = sorted({name for table in tables.values() for name in table})
    for name in only:
        if name not in known:
            raise BenchError(f"no benchmark '{name}'; there are {', '.join(known)}")
    return {
        title: {name: benchmark for name, benchmark in table.items() if name in only or not only}
        for title, table in tables.items()
    }


def measure(title: str, benchmarks: dict[str, Benchmark], effort: Effort) -> bool:
    """Prints and saves one table. Returns whether every benchmark gave a result."""
    rows, saved = {}, results.load(title)
    for name, benchmark in benchmarks.items():
        try:
            rows[name] = saved[name] = benchmark(effort)
            summary = ", ".join(f"{column} {results.cell(column, value)}" for column, value in rows[name].items())
        except BenchError as error:
            saved.pop(name, None)
            summary = f"FAILED: {error}"
        print(f"{title}/{name}: {summary}", file=sys.stderr)
        results.save(title, saved)
    if rows:
        print(f"\n{results.markdown(title, rows)}\n", flush=True)
    return len(rows) == len(benchmarks)


def latest(title: str) -> results.Table:
    """The latest result of each benchmark in a table."""
    names, saved = select(list(SUITES), [])[title], results.load(title)
    if missing := [name for name in names if name not in saved]:
        raise BenchError(f"the table '{title}' needs results for {', '.join(missing)}")
    return {name: saved[name] for name in names}


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    default = [] if options.chart and not options.only else list(SUITES)
    try:
        tables = select(options.suites or default, options.only.split(",") if options.only else [])
    except BenchError as error:
        parser.error(str(error))
    effort = Effort(options.rounds, options.builds)
    failed = [title for title, benchmarks in tables.items() if not measure(title, benchmarks, effort)]
    try:
        for title, benchmarks in tables.items():
            if options.publish and benchmarks and title not in failed:
                PAGE.write_text(results.with_table(PAGE.read_text(), title, latest(title)))
        if options.chart:
            CHART.write_text(chart.draw({title: latest(title) for title in chart.TITLES}))
    except BenchError as error:
        sys.exit(f"scripts/bench: {error}")
    if failed:
        sys.exit(f"scripts/bench: benchmarks failed in {', '.join(failed)}")


main()
