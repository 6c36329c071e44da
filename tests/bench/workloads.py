"""Real programs: what to compile, and the arguments to run each with."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bench import debian
from bench.builds import HERE
from bench.measure import Command


@dataclass(frozen=True)
class Workload:
    sources: Command
    arguments: Command = ()


Workloads = dict[str, Callable[[], Workload]]


def diet() -> Workload:
    root = debian.source("diet-ng")
    return Workload([HERE / "real/diet_driver.d", f"-I{root}/source"], [root / "examples/htmlgenerator/views/index.dt"])


def mustache() -> Workload:
    root = debian.source("mustache-d")
    return Workload([HERE / "real/mustache_driver.d", f"-I{root}/src"], [root / "example"])


def gir_to_d() -> Workload:
    root = debian.source("gir-to-d")
    (root / "VERSION").write_text("0.22.0")
    # Current compilers reject one signature.
    table = root / "source/gtd/LinkedHasMap.d"
    table.write_text(
        re.sub(r"bool opEquals\(inout.*", "bool opEquals(const typeof(this) that) const", table.read_text())
    )
    girs = debian.files("libgirepository1.0-dev") / "usr/share/gir-1.0"
    return Workload(
        [root / "source/girtod.d", f"-I{root}/source", f"-J{root}"], ["-i", "Gio-2.0.gir", "-g", girs, "-o", "out"]
    )


def dustmite() -> Workload:
    root = debian.source("dustmite")
    return Workload([HERE / "unseen/dustmite_driver.d", f"-I{root}"], [root / "dustmite.d"])


def phobos_drivers(folder: str) -> Workloads:
    return {path.stem: partial(Workload, [path]) for path in sorted(HERE.glob(f"{folder}/phobos_*.d"))}


REAL: Workloads = {"diet": diet, "mustache": mustache, "gir_to_d": gir_to_d, **phobos_drivers("real")}
# The plugin is not tuned to these, which is why they are reported apart.
UNSEEN: Workloads = {"dustmite": dustmite, **phobos_drivers("unseen")}
