"""A copy of the checkout in which mutants are built and tested. It is kept, so that builds are incremental."""

import fcntl
import json
import os
import shutil
import subprocess
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from support.toolchain import CACHE, LDC, ROOT

from .catalog import Mutation, MutationError

SCRATCH = CACHE / "mutation/checkout"
LLVM = LDC.llvm.version
CRATES = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["members"]
PARTS = ("Cargo.toml", "Cargo.lock", *CRATES, "tests")
ENVIRONMENT = os.environ | {
    "CARGO_PROFILE_DEV_DEBUG": "false",
    "CARGO_TARGET_DIR": str(SCRATCH / "target"),
    "DRTOPT_DIST": str(SCRATCH / "target/dist"),
    "PYTHONPATH": str(SCRATCH / "tests"),
}


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=SCRATCH, env=ENVIRONMENT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def files(root: Path) -> set[Path]:
    paths = (path for part in PARTS for path in (root / part, *(root / part).rglob("*")))
    return {path.relative_to(root) for path in paths if path.is_file() and "__pycache__" not in path.parts}


@contextmanager
def fresh_copy() -> Iterator[None]:
    """Waits for any other run. Cargo goes by the times of files, so only those that differ are written."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with (SCRATCH / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        wanted, present = files(ROOT), files(SCRATCH)
        for name in present - wanted:
            (SCRATCH / name).unlink()
        for name in wanted:
            if name not in present or (SCRATCH / name).read_bytes() != (ROOT / name).read_bytes():
                (SCRATCH / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, SCRATCH / name)
        yield


@contextmanager
def applied(mutation: Mutation) -> Iterator[None]:
    source = mutation.source(SCRATCH)
    original = source.read_text()
    source.write_text(mutation.mutated_text(SCRATCH))
    try:
        yield
    finally:
        source.write_text(original)


def build() -> None:
    packages = ("--package=drtopt-plugin", "--package=drtopt-loader", f"--features=drtopt-plugin/llvm{LLVM}")
    cargo = run("cargo", "build", "--quiet", "--locked", *packages)
    if cargo.returncode != 0:
        raise MutationError(f"the plugin does not compile:\n{cargo.stdout}")
    built, lib = SCRATCH / "target/debug", SCRATCH / "target/dist/lib"
    lib.mkdir(parents=True, exist_ok=True)
    shutil.copy(built / "libdrtopt.so", lib)
    shutil.copy(built / "libdrtopt_plugin.so", lib / f"libdrtopt-llvm{LLVM}.so")


def failures(tests: Iterable[str]) -> dict[str, str]:
    """The output of each variant that fails. Any result but a pass or a failure is an error."""
    report = SCRATCH / "target/results.json"
    report.unlink(missing_ok=True)
    options = ("--timeout=300", rf"--filter-out=\[llvm-(?!{LLVM}\])", f"--output={report}")
    lit = run("lit", *options, *(f"tests/{test}" for test in tests))
    if not report.exists():
        raise MutationError(f"lit did not run:\n{lit.stdout}")
    results = [result for result in json.loads(report.read_text())["tests"] if result["code"] != "EXCLUDED"]
    for result in results:
        if result["code"] not in ("PASS", "FAIL"):
            raise MutationError(f"{result['name']} is {result['code']}")
    return {result["name"]: result["output"] for result in results if result["code"] == "FAIL"}
