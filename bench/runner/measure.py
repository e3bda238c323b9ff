# SPDX-License-Identifier: MIT
"""Taking the figures: a fresh process for each, with the runtimes taking turns."""

import re
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import offer_packages, output_of, say
from .runtimes import CLIENT, Program
from .workloads import Workload


@dataclass(frozen=True)
class Result:
    """The medians of one workload, by the name of the runtime."""

    workload: Workload
    unit: str
    medians: dict[str, float]


@dataclass(frozen=True)
class Counter:
    """A program that runs another, and writes a count to the file that ends its command."""

    package: str
    command: tuple[str, ...]
    total: str
    """A pattern for the count in that file."""


COUNTERS = {
    "instructions": Counter(
        "valgrind", ("valgrind", "--tool=callgrind", "--callgrind-out-file="), r"^summary: (\d+)"
    ),
    "calls": Counter("strace", ("strace", "-fcU", "calls,name", "--output="), r"(\d+) total$"),
}

# Where the client prints each figure, and how many of its nanoseconds make the unit.
CLIENT_FIELDS = {"echo_cpu": (0, 1), "echo_p50": (1, 1000), "echo_p99": (2, 1000)}


def run(program: Program, workload: Workload, count: int, *wrapper: str) -> list[float]:
    """The figures that are printed once the workload's own checks have passed."""
    variables = {**program.runtime.variables, "BENCH_WORKERS": str(workload.workers)}
    command = [*wrapper, str(program.path), workload.name, str(count)]
    if workload.connections:
        size = str(workload.connections)
        command = [str(CLIENT), size, str(count), *wrapper, str(program.path), "--echo", size]
    return [float(word) for word in output_of(*command, variables=variables).split()]


def total_of(counter: Counter, program: Program, workload: Workload, count: int) -> int:
    """The count for a whole run."""
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "record"
        run(program, workload, count, *counter.command[:-1], f"{counter.command[-1]}{record}")
        return int(re.findall(counter.total, record.read_text("utf-8"), re.MULTILINE)[0])


def instructions_each(program: Program, workload: Workload, count: int) -> float:
    """From two sizes of run, so that start-up cancels out."""
    counter = COUNTERS["instructions"]
    short, long = (total_of(counter, program, workload, size) for size in (count, 2 * count))
    return (long - short) / count


def sample(program: Program, workload: Workload) -> float:
    """One figure, in the workload's unit."""
    if workload.unit == "instructions":
        return instructions_each(program, workload, workload.count)
    if workload.unit == "calls":  # start-up varies too much to cancel out, so it is included
        return total_of(COUNTERS["calls"], program, workload, workload.count) / workload.count
    index, scale = CLIENT_FIELDS.get(workload.name, (0, 1))
    return run(program, workload, workload.count)[index] / scale


def measure(workload: Workload, programs: Sequence[Program], rounds: int) -> Result:
    """Runs each program once a round. The order rotates, so that drift falls on all alike."""
    samples: dict[str, list[float]] = {program.runtime.name: [] for program in programs}
    if workload.unit in COUNTERS:  # counts do not drift
        offer_packages(COUNTERS[workload.unit].package)
        rounds = 1
    for index in range(rounds):
        first = index % len(programs)
        for program in (*programs[first:], *programs[:first]):
            samples[program.runtime.name].append(sample(program, workload))
        latest = ", ".join(f"{name} {figures[-1]:.1f}" for name, figures in samples.items())
        say(f"{workload.label} {index + 1}/{rounds}: {latest} {workload.unit}")
    medians = {name: statistics.median(figures) for name, figures in samples.items()}
    return Result(workload, workload.unit, medians)


def count_instructions(workload: Workload, programs: Sequence[Program]) -> Result:
    """User instructions per operation, in place of the workload's own unit."""
    offer_packages(COUNTERS["instructions"].package)
    say(f"{workload.label}: counting instructions")
    size = workload.count // 10
    figures = {p.runtime.name: instructions_each(p, workload, size) for p in programs}
    return Result(workload, "instructions", figures)
