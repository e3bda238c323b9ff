# SPDX-License-Identifier: MIT
"""Taking the figures: a fresh process for each, with the runtimes taking turns."""

import re
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import BenchError, output_of, say
from .runtimes import Program
from .workloads import Workload


@dataclass(frozen=True)
class Result:
    """The medians of one workload, by the name of the runtime."""

    workload: Workload
    unit: str
    medians: dict[str, float]


def run_once(program: Program, workload: Workload) -> float:
    """The figure that the program reports, once its own checks have passed."""
    output = output_of(program.path, workload.name, str(workload.count))
    try:
        return float(output)
    except ValueError:
        raise BenchError(f"{program.path} printed {output!r}, not a figure") from None


def measure(workload: Workload, programs: Sequence[Program], rounds: int) -> Result:
    """Runs each program once a round. The order rotates, so that drift falls on all alike."""
    samples: dict[str, list[float]] = {program.runtime.name: [] for program in programs}
    for index in range(rounds):
        first = index % len(programs)
        for program in (*programs[first:], *programs[:first]):
            samples[program.runtime.name].append(run_once(program, workload))
        latest = ", ".join(f"{name} {figures[-1]:.1f}" for name, figures in samples.items())
        say(f"{workload.name} {index + 1}/{rounds}: {latest} {workload.unit}")
    medians = {name: statistics.median(figures) for name, figures in samples.items()}
    return Result(workload, workload.unit, medians)


def instructions_of(program: Program, workload: Workload, count: int) -> int:
    """The user instructions of a whole run."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile"
        callgrind = ("valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}")
        output_of(*callgrind, program.path, workload.name, str(count))
        return int(re.findall(r"^summary: (\d+)", profile.read_text("utf-8"), re.MULTILINE)[0])


def count_instructions(workload: Workload, programs: Sequence[Program]) -> Result:
    """Instructions per operation, from two sizes of run, so that start-up cancels out."""
    count = workload.count // 10
    figures = {}
    for program in programs:
        say(f"{workload.name}: counting the instructions of {program.runtime.name}")
        short, long = (instructions_of(program, workload, size) for size in (count, 2 * count))
        figures[program.runtime.name] = (long - short) / count
    return Result(workload, "instructions", figures)
