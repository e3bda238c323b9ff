# SPDX-License-Identifier: MIT
"""The echo servers, each under a bench-client that lasts from slice to slice."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import ClassVar

from ..commands import BenchError, on_core, output_of, say, slices_of
from ..counters import Run, calls_each, instructions_each
from ..runtimes import PEERS, SHARED, STATIC, THREADED, Program, Runtime, on_backend, tool
from ..workloads import Job, Slice, Workload

BACKENDS = tuple(on_backend(SHARED, name) for name in ("epoll", "io_uring", "poll"))


def client(program: Program, connections: int, requests: int, *under: str) -> list[str]:
    """The command that starts the server and loads it, each on a core of its own."""
    server = program.command("--echo", connections, under=(*on_core(0), *under))
    return [*on_core(1), str(tool("bench-client")), str(connections), str(requests), *server]


def can_serve(program: Program) -> bool:
    """The kernel may refuse a back end. Any other failure is left to end the run."""
    try:
        if program.runtime in BACKENDS:
            output_of(*client(program, 1, 1))
    except BenchError as error:
        say(f"leaving out {program.runtime.name}: {error}")
        return False
    return True


@dataclass(frozen=True)
class Echo(Job):
    """Gives the server's CPU time for a request, and the latency at p50 and p99."""

    connections: int = 100
    least_rounds: ClassVar[int] = 7

    def runtimes(self) -> Sequence[Runtime]:
        return (SHARED, STATIC, THREADED, *BACKENDS, *PEERS)

    def suits(self, program: Program) -> bool:
        return can_serve(program)

    def start(self, program: Program) -> AbstractContextManager[Slice]:
        requests = min(max(5_000, 2 * self.connections), 500 * self.connections)
        return slices_of(*client(program, self.connections, requests))


@dataclass(frozen=True)
class LongEcho(Echo):
    """Long enough for a tail: each connection makes at least 2,000 round trips."""

    least_rounds: ClassVar[int] = 40


@dataclass(frozen=True)
class CountedEcho(Job):
    """Counts what a server does for a request, with `variables` in its environment."""

    counter: Callable[[Run, int], float]
    requests: int
    entrants: tuple[Runtime, ...]
    variables: tuple[str, ...] = ()

    def runtimes(self) -> Sequence[Runtime]:
        return self.entrants

    def suits(self, program: Program) -> bool:
        return can_serve(program)

    def start(self, program: Program) -> AbstractContextManager[Slice]:
        def run(requests: int, under: tuple[str, ...]) -> None:
            output_of("env", *self.variables, *client(program, 100, requests, *under))

        return nullcontext(lambda: [self.counter(run, self.requests)])


def instructions(*variables: str, peers: tuple[Runtime, ...] = PEERS) -> Job:
    """On epoll, as the peers are."""
    entrants = (SHARED, STATIC, THREADED, *peers)
    return CountedEcho(instructions_each, 10_000, entrants, ("BENCH_BACKEND=epoll", *variables))


UNDER_IDLE_LIMIT = instructions("BENCH_IDLE_LIMIT=1", peers=())  # only our server has one

CPU = Workload("echo_cpu", "ns", LongEcho(), target=1.15, weight=3)

WORKLOADS = (
    CPU,
    Workload("echo_p50", "us", LongEcho(), field=1, weight=3),
    Workload("echo_p99", "us", LongEcho(), field=2, target=1, weight=3),
    Workload("echo_syscalls", "calls", CountedEcho(calls_each, 20_000, (SHARED, *BACKENDS, *PEERS))),
    Workload("echo_instructions", "instructions", instructions(), ceiling=360),
    Workload("echo_idle_instructions", "instructions", UNDER_IDLE_LIMIT, ceiling=400),
)

SCALING = tuple(CPU.at_size(n, Echo(n)) for n in (1, 100, 1_000, 10_000))
