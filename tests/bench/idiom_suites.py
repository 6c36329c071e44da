"""Small programs with one allocation idiom each: in D, and in C on the Boehm collector."""

from functools import partial
from pathlib import Path

from bench.builds import HERE, WITH_PLUGIN, Build, compare, d_build, output_path, ratios
from bench.measure import Benchmark, Effort, Row
from support.toolchain import LDC, PLUGIN


def measure_d(source: Path, effort: Effort) -> Row:
    ways = {"stock": [], "ours": [WITH_PLUGIN]}
    if "version (Tuned)" in source.read_text():
        ways["tuned"] = ["--d-version=Tuned"]
    builds = [d_build(output_path("idioms", f"{source.stem}.{way}"), [source, *flags]) for way, flags in ways.items()]
    stock, ours, *tuned = compare(builds, effort)
    row = ratios(stock, ours)
    for goal in tuned:
        row["Tuned"] = stock.run.seconds / goal.run.seconds
        row["of Tuned"] = goal.run.seconds / ours.run.seconds
    return row


def c_build(source: Path, way: str, *flags: str) -> Build:
    clang, program = LDC.llvm.bin / "clang", output_path("boehm", f"{source.stem}.{way}")
    return Build(
        [clang, "-O2", *flags, "-c", source, "-o", f"{program}.o"],
        [clang, f"{program}.o", HERE / "probes/gc_bytes.c", "-lgc", "-o", program],
        program,
    )


def measure_c(source: Path, effort: Effort) -> Row:
    builds = [c_build(source, "stock"), c_build(source, "ours", f"-fpass-plugin={PLUGIN}")]
    return ratios(*compare(builds, effort))


IDIOMS: dict[str, Benchmark] = {path.stem: partial(measure_d, path) for path in sorted(HERE.glob("idioms/*.d"))}
BOEHM: dict[str, Benchmark] = {path.stem: partial(measure_c, path) for path in sorted(HERE.glob("boehm/*.c"))}
