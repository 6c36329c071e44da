"""Phobos's sources, as LDC ships them."""

import re
import subprocess
from functools import cache
from pathlib import Path

from support.toolchain import LDC

# The language switches that Phobos is written for.
PREVIEWS = ["-preview=dip1000", "-preview=dtorfields", "-preview=fieldwise"]
UNITTEST_FLAGS = ["-O3", "-unittest", "-main", "-d-version=StdUnittest", *PREVIEWS, "--linkonce-templates"]


@cache
def import_folder() -> Path:
    log = subprocess.check_output([LDC.program, "-v", "-o-", "-"], input="", text=True)
    return Path(re.findall(r"(?m)^import +object\s+\((.*)\)$", log)[0]).parent


def modules() -> dict[str, Path]:
    """The source file of each module that builds on Linux."""
    root = import_folder()
    return {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".package"): path
        for package in ("std", "etc/c")
        for path in sorted((root / package).rglob("*.d"))
        if "windows" not in path.relative_to(root).as_posix()
    }
