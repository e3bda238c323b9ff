# SPDX-License-Identifier: MIT
"""The ratios as a chart: a bar from parity on a logarithmic axis, and a tick at each target."""

import math
from collections.abc import Sequence

from .measure import Result
from .report import judge, ratio_of

WIDTH, ROW, TOP, PARITY_X, DOUBLING = 760, 22, 44, 330, 56
COLOURS = {"met": "#1b6ca8", "MISSED": "#d9822b"}


def x_of(ratio: float) -> int:
    """Where a ratio lies. One that is off the scale stops at its edge."""
    return PARITY_X + round(DOUBLING * min(max(math.log2(ratio), -2.5), 6.5))


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    """A label."""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def svg(results: Sequence[Result]) -> str:
    """Draws the workloads that have both a target and a peer."""
    rows = [(r, ratio, r.workload.target) for r in results if (ratio := ratio_of(r))]
    bars = [(result, ratio, target) for result, ratio, target in rows if target]
    bottom = TOP + ROW * len(bars)
    title = "Best peer ÷ libasync: further right is better. Ticks are targets; orange misses them."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(12, 22, title),
    ]
    for mark in (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64):
        shade = "#555" if mark == 1 else "#ddd"
        parts.append(f'<path d="M{x_of(mark)} {TOP - 6}V{bottom}" stroke="{shade}"/>')
        parts.append(text(x_of(mark), bottom + 17, f"{mark:g}×", "middle"))
    for index, (result, ratio, target) in enumerate(bars):
        y = TOP + ROW * index
        colour = COLOURS.get(judge(result, ratio)[1], "#888")
        parts += [
            text(12, y + 12, result.workload.label),
            f'<path d="M{PARITY_X} {y + 8}H{x_of(ratio)}" stroke="{colour}" stroke-width="14"/>',
            f'<path d="M{x_of(target)} {y - 1}v18" stroke="#000" stroke-width="2"/>',
            text(190, y + 12, f"{ratio:.2f}×", "end"),
        ]
    return "\n".join([*parts, "</svg>\n"])
