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

WORKLOADS = {workload.name: workload for workload in (*TASKS,)}
