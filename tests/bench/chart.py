"""Draws the speed-ups as bars on a logarithmic scale, in colours that read on light and dark pages."""

import math
from html import escape

from bench.results import Table, geomean

TITLES = {
    "unseen": "Programs that it was not tuned to",
    "dub": "Libraries built with dub",
    "escaping": "Blocks that escape, tables and strings",
    "real": "Programs that it was tuned to",
}
PEER = "LTO speed-up"
WIDTH, LABELS, MARGIN, LINE = 720, 210, 60, 18
TEXT, BAR, SLOWER = "#737b85", "#2f81f7", "#d1743a"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def draw(tables: dict[str, Table]) -> str:
    speedups = [row[column] for rows in tables.values() for row in rows.values() for column in ("speed-up", PEER)]
    low, high = math.log2(min(1, *speedups)), math.log2(max(2, *speedups))

    def x(speedup: float) -> float:
        return LABELS + (math.log2(speedup) - low) / (high - low) * (WIDTH - LABELS - MARGIN)

    def bar(speedup: float, top: int, height: int, colour: str) -> str:
        left, right = sorted((x(1), x(speedup)))
        return f'<rect x="{left:.1f}" y="{top}" width="{right - left:.1f}" height="{height}" fill="{colour}"/>'

    y = LINE
    parts = [text(0, y, "Speed-up over stock -O3 -release (logarithmic scale). The thin bars are stock with full LTO.")]
    for name, rows in tables.items():
        y += 2 * LINE
        title = f"{TITLES[name]}: {geomean(rows)['speed-up']:.2f}x (geometric mean)"
        parts.append(text(0, y, title, 'font-weight="bold" font-size="14"'))
        parts.append(f'<path d="M{x(1):.1f} {y + 6}v{len(rows) * LINE}" stroke="{TEXT}"/>')
        for label, row in sorted(rows.items(), key=lambda item: -item[1]["speed-up"]):
            y += LINE
            speedup = row["speed-up"]
            parts.append(text(LABELS - 8, y + 1, label, 'text-anchor="end"'))
            parts += [bar(speedup, y - 10, 10, BAR if speedup >= 1 else SLOWER), bar(row[PEER], y + 1, 3, TEXT)]
            parts.append(text(x(max(1, speedup, row[PEER])) + 6, y + 1, f"{speedup:.2f}x"))
    size = f'width="{WIDTH}" height="{y + LINE}" viewBox="0 0 {WIDTH} {y + LINE}"'
    style = f'font-family="sans-serif" font-size="13" fill="{TEXT}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>'
    return "\n".join([opening, "<title>Speed-ups with drtopt</title>", *parts, "</svg>\n"])
