# SPDX-License-Identifier: MIT
"""Tasks, channels, timers and the pool: each slice is a fresh process, which times itself."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from ..commands import figures_in, on_core, output_of
from ..counters import instructions_each
from ..runtimes import PEERS, SHARED, SOCKET, STATIC, THREADED, Program, Runtime, workloads_of
from ..workloads import Job, Slice, Workload


@dataclass(frozen=True)
class Operations(Job):
    """`PROGRAM NAME COUNT`."""

    name: str
    count: int
    threads: int = 1
    counts_instructions: bool = False

    def runtimes(self) -> Sequence[Runtime]:
        if self.name == "task_bytes":
            return (SHARED, STATIC, *PEERS)
        return (SHARED, STATIC, *([THREADED] if self.threads == 1 else []), SOCKET, *PEERS)

    def suits(self, program: Program) -> bool:
        return self.name in workloads_of(program.path)

    def in_instructions(self) -> Job:
        return replace(self, count=self.count // 10, counts_instructions=True)

    def start(self, program: Program) -> AbstractContextManager[Slice]:
        def run(count: int, under: tuple[str, ...]) -> list[float]:
            command = program.command(self.name, count, under=under)
            workers = f"BENCH_WORKERS={self.threads}"
            backend = ["BENCH_BACKEND=epoll"] if self.counts_instructions else []
            return figures_in(output_of("env", workers, *backend, *command))

        if self.counts_instructions:
            return nullcontext(lambda: [instructions_each(run, self.count)])
        return nullcontext(lambda: run(self.count, on_core(0) if self.threads == 1 else ()))


def timed(
    name: str, count: int, target: float | None = None, threads: int = 1, weight: float = 1
) -> Workload:
    """A workload whose slice is that many operations."""
    return Workload(name, "ns", Operations(name, count, threads), target=target, weight=weight)


MILLION = 1_000_000

TASKS = (
    timed("spawn", 300_000, target=4),
    timed("yield", 500_000, target=3.5),
    Workload("task_bytes", "bytes", Operations("task_bytes", MILLION), ceiling=184),
    timed("await", 2 * MILLION, weight=0.2),
)

SYNC = (
    timed("pingpong", 100_000, target=3),
    timed("channel", 500_000, target=1.5),
    timed("channel_mt", 500_000, target=3, threads=2),
    timed("pingpong_mt", 10_000, target=12, threads=2),
    timed("pingpong_mt_cpu", 10_000, threads=2, weight=0.5),
    timed("mutex", MILLION, target=3),
    timed("mutex_contended", 100_000, target=4),
)

CROWDS = (
    timed("tasks_alive", MILLION, weight=0.5),
    timed("timer_cancel", MILLION, target=1.5, weight=1.5),
    timed("timer_rearm", MILLION, target=1.5, weight=2),
    timed("timer_fire", MILLION, target=1.2, weight=4),
)

POOL_COUNT = 200_000
POOL = (
    timed("pool_spawn", POOL_COUNT, target=4, threads=2),
    timed("pool_chain", POOL_COUNT, target=2, threads=2),
    timed("pool_pingpong", POOL_COUNT // 4, target=3, threads=2),
    timed("pool_yield", POOL_COUNT, target=2, threads=2),
)

WORKLOADS = (*TASKS, *SYNC, *CROWDS, *POOL)

SCALING = (
    *(w.at_size(n, Operations(w.name, n)) for w in CROWDS for n in (10_000, 100_000, MILLION)),
    *(w.at_size(n, Operations(w.name, POOL_COUNT // 2, n)) for w in POOL for n in (1, 2)),
)
