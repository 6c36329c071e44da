"""Keeps results under target/bench, and writes them as Markdown tables."""

import json
import re
from statistics import geometric_mean

from bench.builds import output_path
from bench.measure import BenchError, Row

Table = dict[str, Row]
# A mean of seconds says nothing, and one of GC bytes is zero as soon as one program allocates nothing.
NOT_AVERAGED = {"stock s", "stock MB", "GC bytes"}


def load(table: str) -> Table:
    path = output_path("results", f"{table}.json")
    return json.loads(path.read_text()) if path.exists() else {}


def save(table: str, rows: Table) -> None:
    output_path("results", f"{table}.json").write_text(json.dumps(rows, indent=1))


def is_control(name: str) -> bool:
    return name.startswith("control_")


def columns(rows: Table) -> list[str]:
    return list(dict.fromkeys(column for row in rows.values() for column in row))


def geomean(rows: Table) -> Row:
    """The geometric mean of each column, without the controls."""
    counted = {name: row for name, row in rows.items() if not is_control(name)}
    return {
        column: geometric_mean(row[column] for row in counted.values())
        for column in columns(counted)
        if column not in NOT_AVERAGED
    }


def cell(column: str, value: float) -> str:
    formats = {"stock s": "{:.2f}", "stock MB": "{:.0f}", "of Tuned": "{:.0%}", "GC bytes": "{:.1%}"}
    return formats.get(column, "{:.2f}x").format(value)


def markdown(title: str, rows: Table) -> str:
    names = columns(rows)
    lines = [[title, *names]] + [
        [name, *(cell(column, row[column]) if column in row else "" for column in names)]
        for name, row in (rows | {"geometric mean": geomean(rows)}).items()
    ]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "\n".join(
        "| " + " | ".join([name.ljust(first), *map(str.rjust, cells, widths)]) + " |" for name, *cells in lines
    )


def with_table(page: str, title: str, rows: Table) -> str:
    """The page, with new figures in the table that has this title in its first cell."""
    table = re.compile(rf"^\| {re.escape(title)} +\|.*\n(?:\|.*\n)*", re.M)
    if not table.search(page):
        raise BenchError(f"the page has no table '{title}'")
    return table.sub(lambda _: markdown(title, rows) + "\n", page)
