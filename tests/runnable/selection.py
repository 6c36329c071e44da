"""Which of the compiler's tests run. They come from Debian's source package of LDC."""

from pathlib import Path

from bench import debian

# These must pass whatever stock LDC does, so that a broken set-up cannot excuse every test.
REQUIRED = ["closure", "interface", "testaa", "testarray"]

LEFT_OUT = {"test_cdstrpar": "it starts other programs, to test DMD's code generator"}


def folder() -> Path:
    return debian.source("ldc") / "tests/d2/dmd-testsuite/runnable"


def selected_programs(everything: bool) -> list[str]:
    return sorted(path.stem for path in folder().glob("*.d") if path.stem not in LEFT_OUT) if everything else []
