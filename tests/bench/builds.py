"""Builds one small program with and without the plugin, and compares the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.measure import Command, Effort, Row, Sample, medians, run
from support.toolchain import LDC, PLUGIN, ROOT

HERE = Path(__file__).parent
OUT = ROOT / "target/bench"
WITH_PLUGIN = f"--plugin={PLUGIN}"
RELEASE = ["-O3", "-release"]


@dataclass(frozen=True)
class Build:
    compile: Command
    link: Command
    program: Path


@dataclass(frozen=True)
class Result:
    compile: Sample
    run: Sample


def output_path(suite: str, name: str) -> Path:
    (OUT / suite).mkdir(parents=True, exist_ok=True)
    return OUT / suite / name


@cache
def d_probe() -> Path:
    probe = output_path("probes", "gc_bytes.o")
    run([LDC.program, *RELEASE, "-c", HERE / "probes/gc_bytes.d", f"-of={probe}"])
    return probe


def d_build(program: Path, compile_flags: Command) -> Build:
    ldc, object_file = [LDC.program, *RELEASE], f"{program}.o"
    return Build(
        [*ldc, "-c", "--singleobj", *compile_flags, f"-of={object_file}"],
        [*ldc, "-link-defaultlib-shared=false", object_file, d_probe(), f"-of={program}"],
        program,
    )


def compare(builds: Sequence[Build], effort: Effort) -> list[Result]:
    compiled = medians([build.compile for build in builds], effort.builds)
    for build in builds:
        run(build.link)
    ran = medians([[build.program] for build in builds], effort.rounds, same_output=True)
    return [Result(*parts) for parts in zip(compiled, ran, strict=True)]


def ratios(stock: Result, ours: Result) -> Row:
    return {
        "stock s": stock.run.seconds,
        "speed-up": stock.run.seconds / ours.run.seconds,
        "GC bytes": ours.run.gc_bytes / stock.run.gc_bytes,
        "compile": ours.compile.seconds / stock.compile.seconds,
    }
