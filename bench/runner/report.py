# SPDX-License-Identifier: MIT
"""The results as a table for people, and as tab-separated lines for programs."""

from collections.abc import Sequence

from .measure import Result
from .runtimes import OURS, PEERS, Program


def figure(value: float) -> str:
    """Three digits or so: the medians vary by more than a fourth would show."""
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 100 else f"{value:.0f}"


def ratio_of(result: Result) -> float | None:
    """The best peer's figure divided by ours, if any peer ran."""
    figures = [result.medians[name] for name in PEERS if name in result.medians]
    return min(figures) / result.medians[OURS] if figures else None


def judge(result: Result, ratio: float | None) -> tuple[str, str]:
    """The target and the verdict. A target holds only in the workload's own unit."""
    workload = result.workload
    if result.unit != workload.unit or workload.target is None:
        return "-", "-"
    target = f"{workload.target:g}x"
    if workload.ceiling is not None:
        target += f", at most {workload.ceiling:g}"
        if round(result.medians[OURS], 1) > workload.ceiling:
            return target, "MISSED"
    if ratio is None:
        return target, "no peer"
    return target, "met" if ratio >= workload.target else "MISSED"


def table(results: Sequence[Result], programs: Sequence[Program]) -> str:
    """A Markdown table, aligned so that it also reads well in a terminal."""
    names = [p.runtime.name for p in programs if any(p.runtime.name in r.medians for r in results)]
    rows = [["workload", "unit", *(n.removeprefix(f"{OURS}-") for n in names), "ratio", "target", "verdict"]]
    for result in results:
        figures = [figure(result.medians[n]) if n in result.medians else "-" for n in names]
        ratio = ratio_of(result)
        shown = "-" if ratio is None else f"{ratio:.2f}x"
        rows.append([result.workload.label, result.unit, *figures, shown, *judge(result, ratio)])
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def tsv(results: Sequence[Result]) -> str:
    """A line for each workload and runtime: workload, runtime, unit, median."""
    return "".join(
        f"{result.workload.label}\t{name}\t{result.unit}\t{median:.3f}\n"
        for result in results
        for name, median in result.medians.items()
    )
