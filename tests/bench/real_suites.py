"""Real programs, linked with the prebuilt Phobos or with Phobos as LTO bitcode."""

import hashlib
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import workloads
from bench.builds import (
    RELEASE,
    WITH_PLUGIN,
    Build,
    Result,
    compare,
    d_build,
    output_path,
    plugin_fingerprint,
    ratios,
)
from bench.measure import Benchmark, Effort, Row, run
from bench.workloads import Workload, Workloads
from support import phobos
from support.toolchain import LDC, PLUGIN

# Compile imported modules too, and allow deprecated features.
WHOLE_PROGRAM = ["-i", "-d"]


def costs(stock: Result, ours: Result) -> Row:
    return ratios(stock, ours) | {"memory": ours.run.peak_kib / stock.run.peak_kib, "size": ours.size / stock.size}


def measure(name: str, make: Callable[[], Workload], effort: Effort) -> Row:
    workload = make()
    builds = [
        d_build(output_path("real", f"{name}.{way}"), [*WHOLE_PROGRAM, *workload.sources, *flags])
        for way, flags in (("stock", []), ("ours", [WITH_PLUGIN]))
    ]
    stock, ours = compare(builds, workload.arguments, effort.rounds, compiles=effort.builds)
    return costs(stock, ours) | {"compiler memory": ours.compile.peak_kib / stock.compile.peak_kib}


def phobos_bitcode(flags: list[str]) -> Path:
    """The folder of a library that is kept for as long as the compiler and the plugin stay the same."""
    inputs = [LDC.version, flags, *([plugin_fingerprint(), os.environ.get("DRTOPT")] if flags else [])]
    folder = output_path("lto", "phobos-" + hashlib.sha256(repr(inputs).encode()).hexdigest()[:16])
    library = folder / "libphobos2-lto.a"
    if not library.exists():
        compiler = [LDC.program, *RELEASE, *phobos.PREVIEWS, "-flto=thin", *flags]
        run([*compiler, "-lib", "--oq", "-od=objects", f"-of={library}", *phobos.modules().values()])
    return folder


def lto_build(kind: str, name: str, workload: Workload, compile_flags: list[str], link_flags: list[str]) -> Build:
    """ThinLTO has Phobos as bitcode, and full LTO has it prebuilt."""
    if kind == "thin":
        libraries = [f"-L-L{phobos_bitcode(compile_flags)}", "-defaultlib=phobos2-lto,phobos2-ldc,druntime-ldc"]
        link_flags = [*libraries, *link_flags]
    return d_build(
        output_path("lto", f"{name}.{kind}"),
        [f"-flto={kind}", *WHOLE_PROGRAM, *workload.sources, *compile_flags],
        [f"-flto={kind}", *LDC.use_lld, *link_flags],
    )


def measure_lto(kind: str, name: str, make: Callable[[], Workload], effort: Effort) -> Row:
    workload = make()
    builds = [
        lto_build(kind, f"{name}.stock", workload, [], []),
        lto_build(kind, f"{name}.ours", workload, [WITH_PLUGIN], [f"-L--load-pass-plugin={PLUGIN}"]),
    ]
    stock, ours = compare(builds, workload.arguments, effort.rounds, compiles=effort.builds, links=effort.builds)
    return costs(stock, ours) | {"link": ours.link.seconds / stock.link.seconds}


def suite(method: Callable[[str, Callable[[], Workload], Effort], Row], programs: Workloads) -> dict[str, Benchmark]:
    return {name: partial(method, name, make) for name, make in programs.items()}


REAL = suite(measure, workloads.REAL)
UNSEEN = suite(measure, workloads.UNSEEN)
THIN_LTO = suite(partial(measure_lto, "thin"), workloads.REAL)
FULL_LTO = suite(partial(measure_lto, "full"), workloads.REAL)
