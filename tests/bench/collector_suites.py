"""The collector: druntime's own benchmarks, and how pauses and the cost of a block grow with the live heap."""

import re
from functools import partial

from bench import debian
from bench.builds import HERE, RELEASE, output_path
from bench.measure import Benchmark, Command, Effort, Row, Sample, medians, run
from bench.peers import Way
from bench.program_suites import with_ldc
from bench.workloads import Workload
from support.toolchain import DIST, LDC

IN_DRUNTIME = {
    "gcbench": ["dlist", "slist", "testgc3", "tree1", "tree2", "rand_small", "rand_large", "words"],
    "aabench": ["bigval", "bulk", "resize"],
}
READ_TEXT = {"dlist", "slist", "words"}


def ratios(stock: Sample, ours: Sample) -> Row:
    return {
        "stock s": stock.seconds,
        "speed-up": stock.seconds / ours.seconds,
        "stock MB": stock.peak_kib / 1024,
        "memory": ours.peak_kib / stock.peak_kib,
    }


def measure_druntime(folder: str, name: str, effort: Effort) -> Row:
    root = debian.source("ldc") / "runtime/druntime/benchmark"
    workload = Workload(root / folder / f"{name}.d", [root / "extra-files/dante.txt"] if name in READ_TEXT else [])
    ways = [Way("stock"), Way("ours", prefix=[DIST / "bin/drtopt"])]
    programs = {output_path("druntime", f"{name}.{way.name}"): way for way in ways}
    for program, way in programs.items():
        run(with_ldc(workload, way, program))
    return ratios(*medians([[program, *workload.arguments] for program in programs], effort.rounds, same_output=True))


def longest_pause(sample: Sample) -> int:
    return int(re.findall(r"longest pause: (\d+)", sample.messages)[0])


def measure_live_heap(megabytes: int, effort: Effort) -> Row:
    """One program, built without the plugin, runs on each collector."""
    program = output_path("collector", "live_heap")
    sources = [HERE / "collector/live_heap.d", DIST / "lib/drtopt_gc.d", DIST / "lib/drtopt-gc.o"]
    run([LDC.program, *RELEASE, *sources, "-od=objects", f"-of={program}"])
    runs: list[Command] = [[program, str(megabytes), f"--DRT-gcopt=gc:{name}"] for name in ("conservative", "drtopt")]
    stock, ours = medians(runs, effort.rounds, same_output=True)
    return ratios(stock, ours) | {"longest pause": longest_pause(ours) / longest_pause(stock)}


DRUNTIME: dict[str, Benchmark] = {
    name: partial(measure_druntime, folder, name) for folder, names in IN_DRUNTIME.items() for name in names
}
LIVE_HEAP: dict[str, Benchmark] = {f"live_{size}_MB": partial(measure_live_heap, size) for size in (3, 30, 300)}
