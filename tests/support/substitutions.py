"""The names that RUN lines may use. Only %opt loads the plugin by itself."""

import shlex
import sys

from support.toolchain import DIST, PLUGIN, ROOT, Ldc, Llvm

Commands = dict[str, list[object]]


def for_llvm(llvm: Llvm) -> Commands:
    """A test that uses one of these runs once on each LLVM."""
    return {
        "%opt": [llvm.bin / "opt", f"-load-pass-plugin={PLUGIN}"],
        "%stock_opt": [llvm.bin / "opt"],
        "%clang": [llvm.bin / "clang", *llvm.clang_flags],
        "%clangxx": [llvm.bin / "clang", *llvm.clang_flags, "--driver-mode=g++"],
        "%lld": [llvm.bin / "ld.lld"],
        "%use_lld": [f"--ld-path={llvm.bin}/ld.lld"],
        "%llvm_bin": [llvm.bin],
        "%llvm_version": [llvm.version],
    }


def for_ldc(ldc: Ldc) -> Commands:
    return {"%ldc": [ldc.program], "%ldc_lld": [ldc.program, *ldc.use_lld]}


COMMON: Commands = {
    "%plugin": [PLUGIN],
    "%drtopt": [DIST / "bin/drtopt"],
    "%python": [sys.executable],
    "%root": [ROOT],
    "%harness": [ROOT / "tests/traps/support/harness.d"],
    "%support": [ROOT / "tests/support"],
}


def substitutions(llvm: Llvm, ldc: Ldc) -> list[tuple[str, str]]:
    commands = COMMON | for_llvm(llvm) | for_ldc(ldc)
    return [(rf"{name}\b", shlex.join(map(str, words))) for name, words in commands.items()]
