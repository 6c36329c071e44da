"""How a trap is built and run. A trap is a program in tests/traps that prints `ok` unless it was miscompiled.

// Aims at: REWRITE, ...   Required. Each must fire in the trap's own functions, in every mode.
// Flags: FLAG ...         More flags for ldc2.
// Modes: MODE, ...        Only these of `MODES`.
// Link with: FILE         A source that is compiled separately and linked in. Repeatable.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Mode:
    flags: str
    options: str = "verify-each"


LINK_TIME = "-L--load-pass-plugin=%plugin"
# Without LTO the harness shares the trap's object. Were it out of sight, a call to it would stop
# the analysis, and so hide the wrong rewrite that the trap is there to catch.
MODES = {
    "O2": Mode("-O2 --singleobj"),
    "O3": Mode("-O3 -release -g --singleobj"),
    "check": Mode("-O3 --singleobj", "verify-each;check"),
    "full-lto": Mode(f"-O3 -flto=full {LINK_TIME}"),
    "thin-lto": Mode(f"-O3 -flto=thin {LINK_TIME}"),
}
# The harness and the templates of druntime and Phobos allocate too, whatever the trap does.
FOREIGN_FUNCTION = "_D(4core|3std|6object|7harness)"


class Trap:
    def __init__(self, path: Path) -> None:
        self.text = path.read_text()

    def header(self, name: str) -> list[str]:
        return re.findall(rf"(?m)^// {name}: *(\S.*)", self.text)

    def listed(self, name: str) -> list[str]:
        return [word for line in self.header(name) for word in line.replace(",", " ").split()]

    @property
    def modes(self) -> list[str]:
        return self.listed("Modes") or list(MODES)

    def commands(self, mode_name: str) -> tuple[str, ...]:
        if mode_name not in MODES:
            return (fail(f"`{mode_name}` is no mode. The modes are {', '.join(MODES)}."),)
        mode = MODES[mode_name]
        flags = " ".join([mode.flags, *self.header("Flags")])
        ldc = f"env 'DRTOPT={mode.options};log=%t.log' %ldc_lld --plugin=%plugin {flags} -I%S/support -od=%t.objects"
        objects = {line.split()[0]: f"%t.{index}.o" for index, line in enumerate(self.header("Link with"))}
        return (
            "rm -f %t.log",
            *(f"{ldc} -c %S/{source} -of={output}" for source, output in objects.items()),
            f"{ldc} %s %harness {' '.join(objects.values())} -of=%t",
            "%t | diff - %S/support/ok.txt",
        )

    def aim_checks(self) -> tuple[str, ...]:
        """A trap in which its rewrite never fires would pass however wrong the rewrite became."""
        if not (aims := self.listed("Aims at")):
            return (fail("A trap needs a line `// Aims at: REWRITE`."),)
        return tuple(
            rf"grep -qP '\t{aim}\t[^\t]*\t(?!{FOREIGN_FUNCTION})' %t.log || "
            + fail(f"`{aim}` fires nowhere in this trap. Add a control, where it is right, beside the dangerous case.")
            for aim in aims
        )


def fail(message: str) -> str:
    return f"not echo {shlex.quote(message)}"
