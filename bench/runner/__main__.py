# SPDX-License-Identifier: MIT
"""The command line."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from . import chart, report
from .commands import BenchError, say
from .families import SCALING, WORKLOADS
from .measure import Result, Round, take_rounds
from .runtimes import OURS, Program, program_of
from .workloads import Job, Workload

# For a workload of weight 1.
SECONDS, QUICK_SECONDS, SCALING_SECONDS = 9, 3, 2

WRITERS = {"tsv": report.tsv, "markdown": report.manual, "chart": chart.svg}


def parse_arguments() -> argparse.Namespace:
    """Rejects what is wrong before anything is built."""
    names = [workload.name for workload in WORKLOADS]
    runtimes = list(dict.fromkeys(r.name for w in WORKLOADS for r in w.job.runtimes()))
    parser = argparse.ArgumentParser(
        prog="./dev bench", description="Measure libasync beside its peers."
    )
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(names)}")
    add("--quick", action="store_true", help="give each workload a third of the time")
    add("--only", metavar="RUNTIME,...", help=f"beside {OURS}, any of {', '.join(runtimes)}")
    add("--scaling", action="store_true", help="vary the tasks, timers, connections and workers")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--instructions", action="store_true", help="count instructions with callgrind instead")
    mode("--self-check", action="store_true", help=f"time {OURS} against itself, to see the noise")
    add("--tsv", type=Path, metavar="FILE", help="also write workload, runtime, unit and median")
    add("--markdown", type=Path, metavar="FILE", help="also write the tables for the manual")
    add("--chart", type=Path, metavar="FILE", help="also draw the ratios, as SVG")
    arguments = parser.parse_intermixed_args()
    arguments.only = [OURS, *arguments.only.split(",")] if arguments.only else runtimes
    for kind, given, known in (
        ("workload", arguments.workloads, names),
        ("runtime", arguments.only, runtimes),
    ):
        for name in given:
            if name not in known:
                parser.error(f"no {kind} is named '{name}': choose from {', '.join(known)}")
    outputs: list[Path] = [path for option in WRITERS if (path := getattr(arguments, option))]
    for path in outputs:
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            parser.error(f"cannot write to {path}")
    return arguments


def in_instructions(workload: Workload) -> Workload | None:
    """The workload with user instructions as its unit, if they can be counted."""
    if workload.unit == "instructions":
        return workload
    job = workload.job.in_instructions()
    return Workload(workload.name, "instructions", job, size=workload.size) if job else None


def choose_workloads(arguments: argparse.Namespace) -> list[Workload]:
    """Those that were named, or all that the options apply to."""
    offered = list(SCALING if arguments.scaling else WORKLOADS)
    if arguments.instructions:
        offered = list(filter(None, map(in_instructions, offered)))
    if arguments.self_check:
        offered = [workload for workload in offered if workload.is_timed]
    names = dict.fromkeys(workload.name for workload in offered)
    for name in arguments.workloads:
        if name not in names:
            raise BenchError(f"these options are not for {name}: choose from {', '.join(names)}")
    return [w for w in offered if not arguments.workloads or w.name in arguments.workloads]


def choose_programs(job: Job, arguments: argparse.Namespace) -> list[Program]:
    """Builds those that take part."""
    wanted = [OURS] if arguments.self_check else arguments.only
    runtimes = [runtime for runtime in job.runtimes() if runtime.name in wanted]
    if arguments.scaling:
        runtimes = [runtime for runtime in runtimes if not runtime.is_variant]
    programs = [p for p in map(program_of, runtimes) if p and job.suits(p)]
    if arguments.self_check:
        programs += [replace(p, runtime=replace(p.runtime, name=report.TWIN)) for p in programs]
    return programs


def run(arguments: argparse.Namespace) -> None:
    """Builds, measures and reports."""
    workloads = choose_workloads(arguments)
    programs = {w.job: choose_programs(w.job, arguments) for w in workloads}
    seconds = SCALING_SECONDS if arguments.scaling else QUICK_SECONDS if arguments.quick else SECONDS
    rounds: dict[Job, list[Round]] = {}
    results = []
    for workload in workloads:
        job = workload.job
        if job not in rounds:
            rounds[job] = take_rounds(workload, programs[job], seconds * workload.weight)
        results.append(Result(workload, programs[job], rounds[job]))

    print(f"\n{(report.self_check if arguments.self_check else report.console)(results)}")
    for option, writer in WRITERS.items():
        if path := getattr(arguments, option):
            path.write_text(writer(results), encoding="utf-8")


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
