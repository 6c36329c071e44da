"""Whole programs, built through the command and beside two peers: with one run of ldc2, or as two dub packages."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import workloads
from bench.builds import RELEASE, output_path
from bench.measure import Benchmark, Command, Effort, Row, medians
from bench.peers import Way, ways
from bench.workloads import Workload, Workloads
from support.toolchain import LDC

# Gives the command that builds the workload as the program at that path.
Builder = Callable[[Workload, Way, Path], Command]
# Old packages use deprecated features.
LENIENT = "-d"


def with_ldc(workload: Workload, way: Way, program: Path) -> Command:
    imports = [flag for root in workload.imports for flag in (f"-I{root}", "-i")]
    flags = [*RELEASE, LENIENT, "--singleobj", *imports, *workload.flags, *way.flags]
    return [*way.prefix, LDC.program, *flags, workload.main, "-od=objects", f"-of={program}"]


def with_dub(workload: Workload, way: Way, program: Path) -> Command:
    root = program.with_name(f"{program.name}.dub")
    common = {"dflags": [*workload.flags, *way.flags], "buildRequirements": ["silenceDeprecations", "allowWarnings"]}
    library = {"name": "library", "sourceFiles": workload.library, "importPaths": workload.imports}
    driver = {
        "name": "driver",
        "targetType": "executable",
        "targetName": program.name,
        "targetPath": program.parent,
        "sourceFiles": [workload.main],
        "dependencies": {"library": {"path": "library"}},
    }
    for folder, recipe in ((root, driver), (root / "library", library | {"targetType": "staticLibrary"})):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "dub.json").write_text(json.dumps(recipe | common, default=str))
    build = ["dub", "build", "-b", "release", "--force", f"--compiler={LDC.program}", f"--root={root}"]
    return ["env", f"DUB_HOME={root}/home", *way.prefix, *build]


def measure(builder: Builder, suite: str, name: str, make: Callable[[], Workload], effort: Effort) -> Row:
    workload = make()
    programs = {output_path(suite, f"{name}.{way.name}"): way for way in ways()}
    builds = [builder(workload, way, program) for program, way in programs.items()]
    stock_build, lto_build, our_build = medians(builds, effort.builds)
    runs = [[program, *workload.arguments] for program in programs]
    stock, lto, ours = medians(runs, effort.rounds, same_output=True)
    return {
        "stock s": stock.seconds,
        "speed-up": stock.seconds / ours.seconds,
        "LTO speed-up": stock.seconds / lto.seconds,
        "stock MB": stock.peak_kib / 1024,
        "memory": ours.peak_kib / stock.peak_kib,
        "build": our_build.seconds / stock_build.seconds,
        "LTO build": lto_build.seconds / stock_build.seconds,
    }


def suite(builder: Builder, title: str, programs: Workloads) -> dict[str, Benchmark]:
    return {name: partial(measure, builder, title, name, make) for name, make in programs.items()}


UNSEEN = suite(with_ldc, "unseen", workloads.UNSEEN)
DUB = suite(with_dub, "dub", workloads.LIBRARIES)
ESCAPING = suite(with_ldc, "escaping", workloads.ESCAPING)
REAL = suite(with_ldc, "real", workloads.REAL)
