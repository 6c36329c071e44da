"""Which ways each test file is run."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from phobos.selection import selected_modules
from runnable.selection import selected_programs
from support.substitutions import for_llvm
from support.toolchain import LDC, LLVM, NO_ORACLE, OLDER_LDCS, ROOT, USUAL_LLVMS, Ldc, Llvm
from support.traps import Trap

TESTS = ROOT / "tests"


@dataclass(frozen=True)
class Variant:
    labels: tuple[str, ...] = ()
    llvm: Llvm = LDC.llvm
    ldc: Ldc = LDC
    # These run before the file's own RUN lines.
    commands: tuple[str, ...] = ()
    # Output by which the commands say that they could not judge the plugin.
    unsupported_if: str | None = None

    @property
    def features(self) -> set[str]:
        """For REQUIRES and %if: `llvm-19`, `llvm-ge-18`, `ldc-1.42`."""
        at_least = {f"llvm-ge-{version}" for version in LLVM if version <= self.llvm.version}
        return {f"llvm-{self.llvm.version}", f"ldc-{self.ldc.version}", *at_least}


def variants(path: Path, everything: bool) -> list[Variant]:
    if path == TESTS / "phobos/unittests.test":
        return foreign_variants("phobos.run", selected_modules(everything))
    if path == TESTS / "runnable/compiler.test":
        return foreign_variants("runnable.run", selected_programs(everything))
    if path.suffix == ".d" and path.parent == TESTS / "traps":
        return trap_variants(Trap(path), everything)
    if uses_llvm(path):
        return [Variant((f"llvm-{llvm.version}",), llvm) for llvm in (LLVM.values() if everything else USUAL_LLVMS)]
    if path.parent == TESTS / "hosts":
        return [Variant(), *on_older_ldcs([Variant()], everything)]
    return [Variant()]


def uses_llvm(path: Path) -> bool:
    return not for_llvm(LDC.llvm).keys().isdisjoint(re.findall(r"%\w+", "".join(command_lines(path))))


def command_lines(path: Path) -> list[str]:
    return re.findall(r"(?:RUN|DEFINE):(.*\n)", path.read_text(errors="replace"))


def on_older_ldcs(usual: list[Variant], everything: bool) -> list[Variant]:
    return [
        replace(variant, labels=(*variant.labels, f"ldc-{ldc.version}"), ldc=ldc, llvm=ldc.llvm)
        for ldc in (OLDER_LDCS if everything else [])
        for variant in usual
    ]


def trap_variants(trap: Trap, everything: bool) -> list[Variant]:
    """Older compilers have other hooks, so a trap's aim is checked only on the current one."""
    plain = [Variant((mode,), commands=trap.commands(mode)) for mode in trap.modes]
    aimed = [replace(variant, commands=variant.commands + trap.aim_checks()) for variant in plain]
    return aimed + on_older_ldcs(plain, everything)


def foreign_variants(runner: str, names: list[str]) -> list[Variant]:
    """The tests of another project, some of which fail with no help from the plugin."""
    return [Variant((name,), commands=(f"%python -m {runner} {name} %t",), unsupported_if=NO_ORACLE) for name in names]
