# SPDX-License-Identifier: MIT
"""The workloads, their sizes and their targets."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Workload:
    """A job that each runtime's program may offer. Lower figures are better."""

    name: str
    unit: str
    count: int
    """How many operations one run does."""
    target: float | None = None
    """The least that the best peer's figure divided by ours should be."""
    ceiling: float | None = None
    """The most that our own figure should be."""
    connections: int = 0
    """Above 0, the program is an echo server under this many."""
    repeats: int = 1
    """Multiplies a full run's rounds, for a figure whose noise is greater than the differences."""
    workers: int = 2
    variant: str = ""
    """What sets it apart from the workload of the same name."""

    @property
    def label(self) -> str:
        """Its name in the results."""
        return f"{self.name}@{self.variant}" if self.variant else self.name


TASKS = (
    Workload("spawn", "ns", 1_000_000, target=4),
    Workload("yield", "ns", 1_000_000, target=4),
    Workload("task_bytes", "bytes", 1_000_000, target=5.5, ceiling=192),
)

SYNC = (
    Workload("pingpong", "ns", 1_000_000, target=4),
    Workload("channel", "ns", 2_000_000, target=1.5),
    Workload("channel_mt", "ns", 2_000_000, target=2),
    Workload("pingpong_mt", "ns", 10_000, target=10),
    Workload("mutex", "ns", 2_000_000, target=3),
    Workload("mutex_contended", "ns", 500_000, target=4),
)

TIMERS = (
    Workload("timer_cancel", "ns", 1_000_000, target=1),
    Workload("timer_rearm", "ns", 1_000_000, target=1.5),
    Workload("timer_fire", "ns", 1_000_000, target=1),
)

POOL = (
    Workload("pool_spawn", "ns", 1_000_000, target=2),
    Workload("pool_chain", "ns", 1_000_000, target=2),
    Workload("pool_pingpong", "ns", 200_000, target=2),
    Workload("pool_yield", "ns", 200_000, target=2),
)

ECHO = (
    Workload("echo_instructions", "instructions", 20_000, target=1, connections=100),
    Workload("echo_cpu", "ns", 20_000, target=0.95, connections=100, repeats=5),
)

WITHOUT_TARGETS = (
    Workload("echo_syscalls", "calls", 20_000, connections=100),
    Workload("echo_p50", "us", 20_000, connections=100),
    Workload("echo_p99", "us", 20_000, connections=100),
    Workload("await", "ns", 20_000_000),
    Workload("tasks_alive", "ns", 1_000_000),
)

WORKLOADS = {
    workload.name: workload for workload in (*TASKS, *SYNC, *TIMERS, *POOL, *ECHO, *WITHOUT_TARGETS)
}


def at_other_sizes(workload: Workload) -> list[Workload]:
    """The workload at each size that shows how its cost grows, if it has any."""
    base = replace(workload, target=None, ceiling=None, repeats=1)
    if workload in TIMERS or workload.name == "tasks_alive":
        return [replace(base, count=n, variant=str(n)) for n in (10_000, 100_000, 1_000_000)]
    if workload in POOL:
        return [replace(base, workers=n, variant=str(n)) for n in (1, 2)]
    if workload.name == "echo_cpu":
        sizes = (1, 100, 1_000, 10_000)
        return [replace(base, count=30_000, connections=n, variant=str(n)) for n in sizes]
    return []
