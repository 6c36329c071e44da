"""Real programs: what to compile, and the arguments to run each with."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import debian
from bench.builds import HERE
from bench.measure import Command


@dataclass(frozen=True)
class Workload:
    main: Path
    arguments: Command = ()
    imports: Sequence[Path] = ()
    # The sources of what `main` imports, for a build that makes a package of them.
    library: Sequence[Path] = ()
    flags: Sequence[str] = ()


Workloads = dict[str, Callable[[], Workload]]


def diet() -> Workload:
    root = debian.source("diet-ng")
    template = root / "examples/htmlgenerator/views/index.dt"
    return Workload(HERE / "dub/diet_driver.d", [template], [root / "source"], sorted(root.glob("source/**/*.d")))


def mustache() -> Workload:
    root = debian.source("mustache-d")
    return Workload(HERE / "dub/mustache_driver.d", [root / "example"], [root / "src"], [root / "src/mustache.d"])


def gir_to_d() -> Workload:
    root = debian.source("gir-to-d")
    (root / "VERSION").write_text("0.22.0")
    # Current compilers reject one signature.
    table = root / "source/gtd/LinkedHasMap.d"
    table.write_text(
        re.sub(r"bool opEquals\(inout.*", "bool opEquals(const typeof(this) that) const", table.read_text())
    )
    girs = debian.files("libgirepository1.0-dev") / "usr/share/gir-1.0"
    arguments: Command = ["-i", "Gio-2.0.gir", "-g", girs, "-o", "out"]
    return Workload(root / "source/girtod.d", arguments, [root / "source"], flags=[f"-J{root}"])


def dustmite() -> Workload:
    root = debian.source("dustmite")
    library = [root / "splitter.d", root / "polyhash.d"]
    return Workload(HERE / "unseen/dustmite_driver.d", [root / "dustmite.d"], [root], library)


def single_files(pattern: str) -> Workloads:
    return {path.stem: partial(Workload, path) for path in sorted(HERE.glob(pattern))}


# The plugin is not tuned to these, which is why they are reported apart.
UNSEEN: Workloads = {"dustmite": dustmite, **single_files("unseen/phobos_*.d")}
LIBRARIES: Workloads = {"diet": diet, "dustmite": dustmite, "mustache": mustache}
ESCAPING = single_files("escaping/*.d")
REAL: Workloads = {"gir_to_d": gir_to_d, **single_files("real/*.d")}
