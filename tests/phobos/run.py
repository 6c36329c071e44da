"""Builds and runs the unittests of one Phobos module: python -m phobos.run MODULE FOLDER"""

import os
import re
import subprocess
import sys
from pathlib import Path

from phobos.selection import EXCUSED, QUICK
from support.phobos import UNITTEST_FLAGS, modules
from support.toolchain import LDC, NO_ORACLE, PLUGIN


def without_excused(module: str) -> str:
    lines = modules()[module].read_text().split("\n")
    for name in EXCUSED.get(module, {}):
        line, column = (int(number) - 1 for number in re.findall(r"\d+", name))
        before, after = lines[line][:column], lines[line][column:]
        if not after.startswith("unittest"):
            sys.exit(f"{module} has no {name}, which selection.py excuses")
        lines[line] = f"{before}version (none) {after}"
    return "\n".join(lines)


def passes(source: Path, flag: str, options: str = "") -> bool:
    print(f"{source.name} with {flag} and DRTOPT={options}", flush=True)
    program = source.parent / "unittests"
    build = [LDC.program, *UNITTEST_FLAGS, "-L--allow-multiple-definition", flag, str(source), f"-of={program}"]
    environment = os.environ | {"DRTOPT": options}
    return all(
        subprocess.run(command, cwd=source.parent, env=environment, stdin=subprocess.DEVNULL).returncode == 0
        for command in (build, [str(program)])
    )


def main(module: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / modules()[module].name
    source.write_text(without_excused(module))
    if all(passes(source, f"--plugin={PLUGIN}", options) for options in ("verify-each", "verify-each;check")):
        return
    if module in QUICK or passes(source, "--disable-d-passes"):
        sys.exit(f"{module} fails with the plugin")
    sys.exit(f"{module} {NO_ORACLE}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
