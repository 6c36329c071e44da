"""The three ways in which a program is built: by stock LDC, by stock LDC at its best, and through the command."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.builds import RELEASE, output_path
from bench.measure import Command, run
from support import phobos
from support.toolchain import DIST, LDC

BITCODE_LIBRARIES = ["phobos2-ldc-lto", "druntime-ldc-lto"]
OTHER_SYSTEMS = {"bionic", "darwin", "dragonflybsd", "freebsd", "hurd", "netbsd", "openbsd", "solaris", "windows"}


@dataclass(frozen=True)
class Way:
    name: str
    # What goes before the compiler or dub, and what goes among the compiler's flags.
    prefix: Command = ()
    flags: tuple[str, ...] = ()


def druntime_sources() -> list[Path]:
    root = phobos.import_folder()
    core = [path for path in sorted(root.glob("core/**/*.d")) if not OTHER_SYSTEMS & set(path.relative_to(root).parts)]
    return [root / "object.d", *core]


def bitcode_runtime() -> Path:
    """The folder of the runtime as bitcode: LDC's own, or else one built from the sources that it comes with."""
    shipped = Path(shutil.which(LDC.program) or LDC.program).resolve().parents[1] / "lib"
    folder = output_path("runtime", hashlib.sha256(run([LDC.program, "--version"]).output).hexdigest()[:16])
    if all((shipped / f"lib{name}.a").exists() for name in BITCODE_LIBRARIES):
        return shipped
    for name, sources in zip(BITCODE_LIBRARIES, [list(phobos.modules().values()), druntime_sources()], strict=True):
        if not (library := folder / f"lib{name}.a").exists():
            compiler = [LDC.program, *RELEASE, *phobos.PREVIEWS, "-flto=full", "-lib", "--oq", "-od=objects"]
            run([*compiler, f"-of={library}", *sources])
    return folder


@cache
def ways() -> list[Way]:
    # The prebuilt libraries supply what has no source here. druntime's repeats some of the bitcode's symbols.
    libraries = ",".join([*BITCODE_LIBRARIES, "phobos2-ldc", "druntime-ldc"])
    runtime = (f"-L-L{bitcode_runtime()}", f"-defaultlib={libraries}", "-L--allow-multiple-definition")
    # dub gives a link no level.
    lto = Way("lto", flags=("-flto=full", "-L--plugin-opt=O3", *LDC.use_lld, *runtime))
    ours = Way("ours", prefix=[DIST / "bin/drtopt"])
    # The command's first build fills its cache.
    run([*ours.prefix, LDC.program, *RELEASE, "-main", "-of=empty", "-"])
    return [Way("stock"), lto, ours]
