"""How a trap is built and run. A trap is a program in tests/traps that prints `ok` unless it was miscompiled.

A line `// Link with: FILE` in a trap names a source that is compiled separately and linked in.
"""

import re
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


def commands(trap: Path, mode: Mode) -> tuple[str, ...]:
    ldc = f"env 'DRTOPT={mode.options}' %ldc_lld --plugin=%plugin {mode.flags} -I%S/support -od=%t.objects"
    sources = re.findall(r"(?m)^// Link with: (\S+)", trap.read_text())
    objects = {source: f"%t.{index}.o" for index, source in enumerate(sources)}
    return (
        *(f"{ldc} -c %S/{source} -of={output}" for source, output in objects.items()),
        f"{ldc} %s %harness {' '.join(objects.values())} -of=%t",
        "%t | diff - %S/support/ok.txt",
    )
