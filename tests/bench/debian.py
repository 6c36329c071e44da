"""Fetches the third-party sources and data that the workloads use, from the system's Debian archive."""

import re
import tarfile
from pathlib import Path

from bench.measure import BenchError, run
from support.toolchain import CACHE

DOWNLOADS = CACHE.with_name("drtopt-real")
SYSTEM_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


def apt(*words: str) -> None:
    """Runs apt-get on a private copy of the system's package lists that has source packages too."""
    state = DOWNLOADS / "apt"
    command = ["env", f"--chdir={DOWNLOADS}", "apt-get", f"-oDir::Cache={state}/cache"]
    command += [f"-oDir::Etc::sourcelist={state}/none", f"-oDir::Etc::sourceparts={state}/parts"]
    command += [f"-oDir::State::lists={state}/lists"]
    if not any(state.glob("lists/*Sources*")):
        if not SYSTEM_SOURCES.exists():
            raise BenchError(f"this workload comes from Debian, and {SYSTEM_SOURCES} is missing")
        for folder in ("parts", "lists/partial", "cache/archives/partial"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        sources = re.sub(r"(?m)^Types:.*", "Types: deb deb-src", SYSTEM_SOURCES.read_text())
        (state / "parts/debian.sources").write_text(sources)
        run([*command, "update"])
    run([*command, *words])


def source(package: str) -> Path:
    """The unpacked upstream tarball of a source package."""
    folder = DOWNLOADS / package
    if not folder.exists():
        apt("source", "--download-only", "--tar-only", package)
        with tarfile.open(next(DOWNLOADS.glob(f"{package}_*.orig.tar.*"))) as archive:
            archive.extractall(folder, filter="data")
    return next(folder.iterdir())


def files(package: str) -> Path:
    """The unpacked contents of a binary package."""
    folder = DOWNLOADS / package
    if not folder.exists():
        apt("download", package)
        run(["dpkg-deb", "-x", next(DOWNLOADS.glob(f"{package}_*.deb")), folder])
    return folder
