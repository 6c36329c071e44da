"""Where the plugin and the compilers are. scripts/setup installs the compilers there."""

import os
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "drtopt"
DIST = Path(os.environ.get("DRTOPT_DIST") or ROOT / "target/dist")
PLUGIN = DIST / "lib/libdrtopt.so"

# A test that ends with this message counts as unsupported: neither passed nor failed.
NO_ORACLE = "fails without the plugin too"


@dataclass(frozen=True)
class Llvm:
    version: int
    bin: Path
    clang_flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ldc:
    version: str
    program: str
    llvm: Llvm

    @property
    def use_lld(self) -> list[str]:
        """Flags to link with the lld that reads this compiler's bitcode."""
        return ["--linker=lld", f"-Xcc=-B{self.llvm.bin}"]


# conda-forge's clang would look for headers and libraries in its own environment.
USE_SYSTEM_ROOT = ("--no-default-config", "--target=x86_64-linux-gnu", "--sysroot=/")
LLVM = {
    **{version: Llvm(version, Path(f"/usr/lib/llvm-{version}/bin")) for version in (19, 22)},
    **{version: Llvm(version, CACHE / f"llvm-{version}/bin", USE_SYSTEM_ROOT) for version in (17, 18, 20, 21)},
}
USUAL_LLVMS = [LLVM[19], LLVM[22]]

LDC = Ldc("1.42", "ldc2", LLVM[19])
OLDER_LDCS = [
    Ldc("1.41", str(CACHE / "ldc-1.41/bin/ldc2"), LLVM[19]),
    Ldc("1.39", str(CACHE / "ldc-1.39/bin/ldc2"), LLVM[17]),
]
