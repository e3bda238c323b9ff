# SPDX-License-Identifier: MIT
"""What a family in families/ describes: jobs to run, and the workloads that report them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import ClassVar

from .runtimes import Program, Runtime

Slice = Callable[[], Sequence[float]]
"""Does a short piece of a job, checks its result, and returns its figures. Lower is better."""


class Job(ABC):
    """Work that several runtimes do. Make it a frozen dataclass: equal jobs are run once."""

    least_rounds: ClassVar[int] = 3

    @abstractmethod
    def runtimes(self) -> Sequence[Runtime]:
        """Who may take part. None is built until it is needed."""

    @abstractmethod
    def start(self, program: Program) -> AbstractContextManager[Slice]:
        """Starts whatever lasts from slice to slice, such as a server, and ends it afterwards."""

    def suits(self, program: Program) -> bool:
        """Whether the program, now that it is built, can do the job."""
        return True

    def in_instructions(self) -> "Job | None":
        """The job that counts user instructions in place of this one, if there is one."""
        return None


@dataclass(frozen=True)
class Workload:
    """A row of the results."""

    name: str
    unit: str
    job: Job
    field: int = 0
    """Which of a slice's figures it reports."""
    target: float | None = None
    """The least that the best peer's figure divided by ours should be."""
    ceiling: float | None = None
    """The most that our own figure should be."""
    weight: float = 1
    """Its share of the run's time."""
    size: int | None = None
    """In --scaling, how many tasks, timers, connections or workers it has."""

    @property
    def label(self) -> str:
        """Its name in the results."""
        return self.name if self.size is None else f"{self.name}@{self.size}"

    @property
    def is_timed(self) -> bool:
        """Anything else is a count, which repeats and so is taken once."""
        return self.unit in ("ns", "us")

    def at_size(self, size: int, job: Job) -> "Workload":
        """Its row for --scaling."""
        return replace(self, job=job, size=size, target=None, ceiling=None, weight=1)
