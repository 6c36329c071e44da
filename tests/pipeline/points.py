"""Checks the output of `trace` against the tables in docs/pipeline.md: points.py LLVM_VERSION COLUMN < TRACE"""

import re
import sys

from support.toolchain import ROOT

UNDECIDED = "NoLTO-or-PreLink"


def table(first_heading: str) -> list[dict[str, str]]:
    text = (ROOT / "docs/pipeline.md").read_text()
    lines = text[text.index(f"| {first_heading} |") :].split("\n\n")[0].splitlines()
    headings, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def documented_points(version: int, column: str) -> set[str]:
    cells = {row["Point"]: row[column] for row in table("Point")}
    return {point for point, cell in cells.items() if cell == "yes" or (cell and int(cell) <= version)}


def documented_phase(version: int, column: str, point: str) -> str:
    (phase,) = (row["LTO phase"] for row in table("Column") if row["Column"] == column)
    is_told = version >= 20 and point != "PipelineStart"
    is_inferred = phase.endswith("PostLink") or (phase, point) == ("ThinLTOPreLink", "OptimizerLast")
    return phase if is_told or is_inferred else UNDECIDED


def main(version: int, column: str) -> None:
    traced = set(re.findall(r"drtopt: extension point (\w+) (\w+) (\S+)", sys.stdin.read()))
    documented = {
        (point, "O2", documented_phase(version, column, point)) for point in documented_points(version, column)
    }
    if traced != documented:
        sys.exit(f"only traced: {sorted(traced - documented)}\nonly documented: {sorted(documented - traced)}")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
