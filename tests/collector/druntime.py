"""Runs druntime's test programs on the collector: python -m collector.druntime FOLDER [DRUNTIME]

DRUNTIME is a source tree, by default the one in Debian's `ldc`. Left out are the programs that compile the stock
collector's source, choose a collector or have no D `main`.
"""

import subprocess
import sys
from pathlib import Path

from bench import debian
from support.toolchain import DIST, LDC

PROGRAMS = [
    *(f"gc/{name}" for name in ("attributes", "forkgc", "nocollect", "recoverfree", "sigmaskgc", "startbackgc")),
    "aa/src/test_aa",
    "lifetime/src/large_aggregate_destroy_21097",
    *(f"thread/src/{name}" for name in ("external_threads", "test_import", "tlsgc_sections", "tlsstack")),
    *(f"init_fini/src/{name}" for name in ("thread_join", "test18996")),
]
# In `shared/src`: each with the libraries that it is linked to. Libraries come before their users.
LIBRARIES = {"lib": [], "lib_13414": [], "liblinkdep": ["lib"], "libloaddep": []}
USERS = {
    **{name: [] for name in ("finalize", "load", "load_13414", "load_linkdep", "load_loaddep")},
    "link": ["lib"],
    "link_linkdep": ["liblinkdep", "lib"],
    "link_loaddep": ["libloaddep"],
}
COLLECTORS = ["conservative", "drtopt", "drtopt-check"]


def main(folder: Path, druntime: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tests, shared = druntime / "test", druntime / "test/shared/src"

    def build(output: str, *words: str | Path) -> Path:
        subprocess.run([LDC.program, "-d", "-preview=dip1000", *words, f"-of={output}"], cwd=folder, check=True)
        return folder / output

    def sharing(name: str, libraries: list[str]) -> list[str | Path]:
        linked = [f"-L{folder / library}.so" for library in libraries]
        return [shared / f"{name}.d", f"-I{shared}", "-link-defaultlib-shared", *linked]

    collector = [build("class.o", "-c", "-O3", DIST / "lib/drtopt_gc.d"), DIST / "lib/drtopt-gc.o"]
    for name, libraries in LIBRARIES.items():
        build(f"{name}.so", "-shared", *sharing(name, libraries))
    programs = [build(Path(name).name, tests / f"{name}.d", *collector) for name in PROGRAMS]
    programs += [build(name, *sharing(name, libraries), *collector) for name, libraries in USERS.items()]
    failures = [
        f"{program.name} fails with gc:{name}"
        for program in programs
        for name in COLLECTORS
        if subprocess.run([program, f"--DRT-gcopt=gc:{name}"], cwd=folder, timeout=300).returncode
    ]
    if failures:
        sys.exit("\n".join(failures))
    print(f"{len(programs)} programs passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]) if sys.argv[2:] else debian.source("ldc") / "runtime/druntime")
