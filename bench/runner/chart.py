# SPDX-License-Identifier: MIT
"""The ratios as a chart: a bar from parity on a logarithmic axis."""

import math
from collections.abc import Sequence

from .measure import Result

WIDTH, ROW, TOP, PARITY_X, DOUBLING = 760, 22, 44, 380, 56
AHEAD, BEHIND = "#1b6ca8", "#d9822b"


def x_of(ratio: float) -> int:
    """Where a ratio lies. One that is off the scale stops at its edge."""
    return PARITY_X + round(DOUBLING * min(max(math.log2(ratio), -2.5), 6.5))


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    """A label."""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def svg(results: Sequence[Result]) -> str:
    """Draws the workloads that have a peer."""
    bars = [(result, ratio) for result in results if (ratio := result.ratio)]
    bottom = TOP + ROW * len(bars)
    title = "Best peer ÷ libasync: further right is better. Orange is where libasync loses."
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
    for index, (result, ratio) in enumerate(bars):
        y = TOP + ROW * index
        colour = AHEAD if ratio >= 1 else BEHIND
        parts += [
            text(12, y + 12, result.workload.label),
            f'<path d="M{PARITY_X} {y + 8}H{x_of(ratio)}" stroke="{colour}" stroke-width="14"/>',
            text(230, y + 12, f"{ratio:.2f}×", "end"),
        ]
    return "\n".join([*parts, "</svg>\n"])
