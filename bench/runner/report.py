# SPDX-License-Identifier: MIT
"""The results as tables for the console and for the manual, and as lines for programs."""

from collections.abc import Sequence

from .measure import Result
from .runtimes import OURS, SOCKET, THREADED, Program

TWIN = f"{OURS}-again"
SELF_TOLERANCE = 0.02
IDLE_LIMIT = 1.25
BACKENDS = tuple(f"{OURS}-{name}" for name in ("epoll", "io_uring", "poll"))

Rows = list[list[str]]


def figure(value: float | None) -> str:
    """Three digits or so: the medians vary by more than a fourth would show."""
    if value is None:
        return ""
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 100 else f"{value:,.0f}"


def times(ratio: float | None) -> str:
    """A ratio, if there is one."""
    return "" if ratio is None else f"{ratio:.2f}×"


def table(rows: Rows, aligned: bool) -> str:
    """In Markdown. Aligned, it also reads well in a terminal."""
    widths = [max(map(len, column)) if aligned else 0 for column in zip(*rows)]
    rows = [rows[0], ["-" * max(width, 3) for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def programs_in(results: Sequence[Result]) -> list[Program]:
    """One for each column: ours, and then the others."""
    first: dict[str, Program] = {}
    for result in results:
        for program in result.programs:
            first.setdefault(program.runtime.name, program)
    return sorted(first.values(), key=lambda program: not program.runtime.name.startswith(OURS))


def names_in(results: Sequence[Result]) -> list[str]:
    """The columns."""
    return [program.runtime.name for program in programs_in(results)]


def figures(results: Sequence[Result], names: Sequence[str], quote: str = "") -> Rows:
    """A heading, and a row for each result."""
    rows = [["Workload", "Unit", *(name.removeprefix(f"{OURS}-") for name in names)]]
    for result in results:
        cells = (figure(result.medians.get(name)) for name in names)
        rows.append([f"{quote}{result.workload.label}{quote}", result.workload.unit, *cells])
    return rows


def builds(results: Sequence[Result]) -> str:
    """How each column's program was built."""
    return "\n".join(f"- {p.runtime.name}: {p.description}" for p in programs_in(results))


def judge(result: Result) -> list[str]:
    """The target and the verdict, which also names an idle thread or socket that costs too much."""
    workload, ratio = result.workload, result.ratio
    if workload.ceiling is not None:
        target = f"at most {workload.ceiling:g}"
        verdict = "met" if round(result.medians[OURS]) <= workload.ceiling else "MISSED"
    elif workload.target is not None:
        target = f"{workload.target:g}×"
        verdict = "no peer" if ratio is None else "met" if ratio >= workload.target else "MISSED"
    else:
        return ["", ""]
    for name in (THREADED.name, SOCKET.name):
        if workload.is_timed and name in result.medians and result.relative(name) > IDLE_LIMIT:
            verdict += f"; {name.removeprefix(f'{OURS}-')} costs {times(result.relative(name))}"
    return [target, verdict]


def console(results: Sequence[Result]) -> str:
    """Every column, with the targets."""
    ends = [["Ratio", "Target", "Verdict"], *([times(r.ratio), *judge(r)] for r in results)]
    rows = [row + end for row, end in zip(figures(results, names_in(results)), ends)]
    legend = f"Lower is better. The ratio is the best peer's figure divided by that of {OURS}."
    return "\n\n".join((table(rows, aligned=True), legend, builds(results)))


def self_check(results: Sequence[Result]) -> str:
    """How far a program is from itself."""
    rows = [["Workload", "Rounds", "Against itself", f"Within {SELF_TOLERANCE}"]]
    for result in results:
        ratio = result.relative(TWIN)
        verdict = "yes" if abs(ratio - 1) <= SELF_TOLERANCE else "NO"
        rows.append([result.workload.label, str(len(result.rounds)), f"{ratio:.3f}", verdict])
    return table(rows, aligned=True)


def growth(results: Sequence[Result]) -> list[Rows]:
    """A table for each set of sizes: our figure, with the best peer's in brackets."""
    tables: dict[tuple[str, ...], Rows] = {}
    for name in dict.fromkeys(result.workload.name for result in results):
        sized = [result for result in results if result.workload.name == name]
        sizes = tuple(f"{result.workload.size:,}" for result in sized)
        row = [f"`{name}`"]
        for result in sized:
            ours, ratio = result.medians[OURS], result.ratio
            row.append(figure(ours) + ("" if ratio is None else f" ({figure(ours * ratio)})"))
        tables.setdefault(sizes, [["Workload", *sizes]]).append(row)
    return list(tables.values())


def manual(results: Sequence[Result]) -> str:
    """The tables of docs/performance.md, which has no targets."""
    if any(result.workload.size for result in results):
        tables = growth(results)
    else:
        names = names_in(results)
        rows = figures(results, [name for name in names if name not in BACKENDS], "`")
        ends = ["Ratio", *(times(result.ratio) for result in results)]
        tables = [[[*row, end] for row, end in zip(rows, ends)]]
        if served := [result for result in results if result.medians.keys() & set(BACKENDS)]:
            tables.append(figures(served, [name for name in names if name in BACKENDS], "`"))
    return "\n\n".join((*(table(rows, aligned=False) for rows in tables), builds(results))) + "\n"


def tsv(results: Sequence[Result]) -> str:
    """A line for each workload and runtime: workload, runtime, unit, median."""
    return "".join(
        f"{result.workload.label}\t{name}\t{result.workload.unit}\t{median:.3f}\n"
        for result in results
        for name, median in result.medians.items()
    )
