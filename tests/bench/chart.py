"""Draws the speed-ups as bars on a logarithmic scale, in colours that read on light and dark pages."""

import math
from html import escape

from bench.results import Table, geomean

TITLES = {
    "real": "Real D programs",
    "unseen": "Real D programs, not tuned to",
    "idioms": "D allocation idioms",
    "boehm": "C on the Boehm collector",
}
WIDTH, LABELS, MARGIN, LINE = 720, 210, 60, 18
TEXT, BAR, SLOWER = "#737b85", "#2f81f7", "#d1743a"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def draw(tables: dict[str, Table]) -> str:
    speedups = [row["speed-up"] for rows in tables.values() for row in rows.values()]
    low, high = math.log2(min(1, *speedups)), math.log2(max(2, *speedups))

    def x(speedup: float) -> float:
        return LABELS + (math.log2(speedup) - low) / (high - low) * (WIDTH - LABELS - MARGIN)

    y = LINE
    parts = [text(0, y, "Speed-up over the same compiler without the plugin (logarithmic scale)")]
    for name, rows in tables.items():
        y += 2 * LINE
        title = f"{TITLES[name]}: {geomean(rows)['speed-up']:.2f}x (geometric mean)"
        parts.append(text(0, y, title, 'font-weight="bold" font-size="14"'))
        parts.append(f'<path d="M{x(1):.1f} {y + 6}v{len(rows) * LINE}" stroke="{TEXT}"/>')
        for label, row in sorted(rows.items(), key=lambda item: -item[1]["speed-up"]):
            y += LINE
            speedup = row["speed-up"]
            left, right = sorted((x(1), x(speedup)))
            colour = BAR if speedup >= 1 else SLOWER
            parts.append(text(LABELS - 8, y + 1, label, 'text-anchor="end"'))
            parts.append(f'<rect x="{left:.1f}" y="{y - 10}" width="{right - left:.1f}" height="13" fill="{colour}"/>')
            parts.append(text(right + 6, y + 1, f"{speedup:.2f}x"))
    size = f'width="{WIDTH}" height="{y + LINE}" viewBox="0 0 {WIDTH} {y + LINE}"'
    style = f'font-family="sans-serif" font-size="13" fill="{TEXT}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>'
    return "\n".join([opening, "<title>Speed-ups with drtopt</title>", *parts, "</svg>\n"])
