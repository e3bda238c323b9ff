# SPDX-License-Identifier: MIT
"""Whole servers, from bench/servers, each under a bench-load that lasts from slice to slice."""

import re
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from ..builds import C_TOOLS, Built, build_libasync, compiler, package_version, reconfigure
from ..commands import BenchError, offer_packages, on_core, output_of, say, slices_of
from ..counters import instructions_each
from ..runtimes import Program, Runtime, libasync, on_backend, static, tool
from ..workloads import Job, Slice, Workload

SERVER, KV_SERVER = "servers/bench-server-libasync", "servers/bench-kv-libasync"
BACKENDS = ("epoll", "io_uring", "poll")


def build_libuv() -> Built:
    """By Meson, so that the code which both sides share is compiled once."""
    target = "servers/bench-server-libuv"
    try:
        path, _ = build_libasync("shared", target)
    except BenchError:  # libuv may have been installed since Meson looked
        reconfigure("shared")
        path, _ = build_libasync("shared", target)
    version = package_version("libuv1-dev")
    return path, f"{version}, Debian's shared library; the program at -O2, no LTO, {compiler()}"


def find_redis() -> Built:
    """It is not installed for the user, since its package also starts a service."""
    path = shutil.which("redis-server")
    if path is None:
        raise BenchError("redis-server is not installed")
    version = re.findall(r"v=(\S+)", output_of(path, "--version"))[0]
    return Path(path), f"{version}, as installed; for scale only, since it does more"


LIBUV = Runtime("libuv", (*C_TOOLS, "libuv1-dev"), build_libuv)
REDIS = Runtime("redis", ("redis-tools",), find_redis, is_peer=False)


def ours(target: str) -> tuple[Runtime, ...]:
    """Both builds of a target, and the shared one on each back end."""
    shared = libasync(target)
    return (shared, static(target), *(on_backend(shared, name) for name in BACKENDS))


def backend_of(program: Program) -> str | None:
    """The back end that it is held to, if any."""
    variables = dict(variable.split("=", 1) for variable in program.runtime.variables)
    return variables.get("BENCH_BACKEND")


@dataclass(frozen=True)
class Load(Job):
    """Gives the server's CPU time for one of a slice's `count` operations."""

    name: str
    count: int

    def runtimes(self) -> Sequence[Runtime]:
        return (*ours(SERVER), LIBUV)

    def arguments(self, program: Program) -> Sequence[str]:
        """What makes the program this load's server."""
        return (self.name,)

    def command(self, program: Program, count: int, *under: str) -> list[str]:
        """Starts the server and loads it, each on a core of its own."""
        server = program.command(*self.arguments(program), under=(*on_core(0), *under))
        return [*on_core(1), str(tool("servers/bench-load")), self.name, str(count), *server]

    def suits(self, program: Program) -> bool:
        """The kernel may refuse a back end. Any other failure is left to end the run."""
        try:
            if backend_of(program):
                output_of(*self.command(program, self.count))
        except BenchError as error:
            say(f"leaving out {program.runtime.name}: {error}")
            return False
        return True

    def start(self, program: Program) -> AbstractContextManager[Slice]:
        return slices_of(*self.command(program, self.count))

    def in_instructions(self) -> Job:
        return Instructions(self)


@dataclass(frozen=True)
class KeyValue(Load):
    """The load is redis-benchmark, and our server is the example."""

    def runtimes(self) -> Sequence[Runtime]:
        return (*ours(KV_SERVER), LIBUV, REDIS)

    def arguments(self, program: Program) -> Sequence[str]:
        if program.runtime == LIBUV:
            return ("kv",)
        if program.runtime == REDIS:  # in a folder that holds no dump for it to load
            folder = str(tool("servers/bench-load").parent)
            return ("--bind", "127.0.0.1", "--port", "FREE_PORT", "--save", "", "--dir", folder)
        backend = backend_of(program)
        return ("--port", "0", *(("--backend", backend) if backend else ()))

    def command(self, program: Program, count: int, *under: str) -> list[str]:
        offer_packages("redis-tools")
        return super().command(program, count, *under)


@dataclass(frozen=True)
class Instructions(Job):
    """Counts the server's user instructions under a load: on epoll, as libuv is."""

    load: Load

    def runtimes(self) -> Sequence[Runtime]:
        return [r for r in self.load.runtimes() if not r.variables and r != REDIS]

    def start(self, program: Program) -> AbstractContextManager[Slice]:
        if program.runtime != LIBUV:
            program = Program(on_backend(program.runtime, "epoll"), program.path, "")

        def run(count: int, under: tuple[str, ...]) -> None:
            output_of(*self.load.command(program, count, *under))

        return nullcontext(lambda: [instructions_each(run, self.load.count)])


WORKLOADS = (
    Workload("kv_cpu", "ns", KeyValue("kv", 8_000), target=1.1, weight=1.3),
    Workload("kv_pipeline_cpu", "ns", KeyValue("kv_pipeline", 96_000), target=1.1, weight=1.3),
    Workload("churn_cpu", "ns", Load("churn", 500), target=1.15, weight=0.6),
    Workload("file_cpu", "ns", Load("file", 200), target=2, weight=0.6),
    Workload("udp_cpu", "ns", Load("udp", 8_000), target=2, weight=0.5),
    Workload("udp_gso_cpu", "ns", Load("udp_gso", 8_000), target=2, weight=0.5),
)
