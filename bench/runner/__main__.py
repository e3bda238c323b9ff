# SPDX-License-Identifier: MIT
"""The command line."""

import argparse
import os
import sys
from pathlib import Path

from . import chart, report
from .commands import BenchError, say
from .measure import count_instructions, measure
from .runtimes import OURS, build_programs
from .workloads import WORKLOADS, at_other_sizes

ROUNDS = 9
QUICK_ROUNDS = 3


def parse_arguments() -> argparse.Namespace:
    """Rejects what is wrong before anything is built."""
    known = ", ".join(WORKLOADS)
    parser = argparse.ArgumentParser(
        prog="./dev bench", description="Measure libasync beside its peers."
    )
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {known} (default: all)")
    add("--quick", action="store_true", help=f"run {QUICK_ROUNDS} rounds, not {ROUNDS}")
    add("--instructions", action="store_true", help="count instructions with callgrind instead")
    add("--scaling", action="store_true", help="vary the tasks, timers, connections and workers")
    add("--chart", type=Path, metavar="FILE", help="also draw the ratios, as SVG")
    add("--tsv", type=Path, metavar="FILE", help="also write workload, runtime, unit and median")
    arguments = parser.parse_intermixed_args()
    for name in arguments.workloads:
        if name not in WORKLOADS:
            parser.error(f"no workload is named '{name}': choose from {known}")
    outputs: list[Path] = [path for path in (arguments.tsv, arguments.chart) if path]
    for path in outputs:
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            parser.error(f"cannot write to {path}")
    return arguments


def run(arguments: argparse.Namespace) -> None:
    """Builds, measures and reports."""
    workloads = [WORKLOADS[name] for name in dict.fromkeys(arguments.workloads or WORKLOADS)]
    if arguments.scaling:
        workloads = [sized for workload in workloads for sized in at_other_sizes(workload)]
        if not workloads:
            raise BenchError("--scaling is for tasks_alive, echo_cpu, timer_* and pool_*")
    programs = build_programs()
    results = []
    for workload in workloads:
        entrants = [program for program in programs if program.offers(workload)]
        if arguments.instructions and not workload.connections:
            results.append(count_instructions(workload, entrants))
        else:
            rounds = QUICK_ROUNDS if arguments.quick else ROUNDS * workload.repeats
            results.append(measure(workload, entrants, rounds))

    print(f"\n{report.table(results, programs)}\n")
    print(f"Lower is better. The ratio is the best peer's figure divided by that of {OURS}.")
    for program in programs:
        print(f"{program.runtime.name}: {program.versions}")
    if arguments.tsv is not None:
        arguments.tsv.write_text(report.tsv(results), encoding="utf-8")
    if arguments.chart is not None:
        arguments.chart.write_text(chart.svg(results), encoding="utf-8")


def main() -> int:
    """Returns the exit status. A missed target is a result, not a failure."""
    try:
        run(parse_arguments())
    except (BenchError, OSError) as error:
        say(f"bench: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
