"""Builds one program in several ways, and compares the results."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.measure import Command, Row, Sample, fastest, run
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
    link: Sample
    run: Sample
    size: int


def output_path(suite: str, name: str) -> Path:
    (OUT / suite).mkdir(parents=True, exist_ok=True)
    return OUT / suite / name


def fingerprint(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def plugin_fingerprint() -> str:
    return "".join(fingerprint(path)[:8] for path in sorted(PLUGIN.parent.glob("libdrtopt*.so")))


@cache
def d_probe() -> Path:
    probe = output_path("probes", "gc_bytes.o")
    run([LDC.program, *RELEASE, "-c", HERE / "probes/gc_bytes.d", f"-of={probe}"])
    return probe


def d_build(program: Path, compile_flags: Command, link_flags: Command = ()) -> Build:
    ldc, object_file = [LDC.program, *RELEASE], f"{program}.o"
    return Build(
        [*ldc, "-c", "--singleobj", *compile_flags, f"-of={object_file}"],
        [*ldc, "-link-defaultlib-shared=false", *link_flags, object_file, d_probe(), f"-of={program}"],
        program,
    )


def compare(builds: Sequence[Build], arguments: Command, rounds: int, compiles: int, links: int = 1) -> list[Result]:
    compiled = fastest([build.compile for build in builds], compiles)
    linked = fastest([build.link for build in builds], links)
    ran = fastest([[build.program, *arguments] for build in builds], rounds, same_output=True)
    sizes = [build.program.stat().st_size for build in builds]
    return [Result(*parts) for parts in zip(compiled, linked, ran, sizes, strict=True)]


def ratios(stock: Result, ours: Result) -> Row:
    """The columns that every suite of programs has."""
    return {
        "stock s": stock.run.seconds,
        "speed-up": stock.run.seconds / ours.run.seconds,
        "GC bytes": ours.run.gc_bytes / stock.run.gc_bytes,
        "compile": ours.compile.seconds / stock.compile.seconds,
    }
