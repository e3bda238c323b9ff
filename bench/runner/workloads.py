# SPDX-License-Identifier: MIT
"""The workloads, their sizes and their targets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    """A job that each runtime's program may offer. Lower figures are better."""

    name: str
    unit: str
    count: int
    """How many operations one run does."""
    target: float
    """The least that the best peer's figure divided by ours should be."""
    ceiling: float | None = None
    """The most that our own figure should be."""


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

WORKLOADS = {workload.name: workload for workload in (*TASKS, *SYNC, *TIMERS, *POOL)}
