# SPDX-License-Identifier: MIT
"""The runtimes that are compared, each with a way to build its program."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from .builds import C_TOOLS, Built, build_libasync, build_native, build_tokio
from .commands import BenchError, offer_packages, output_of, say

OURS = "libasync"


@dataclass(frozen=True)
class Runtime:
    """A column of the results."""

    name: str
    packages: tuple[str, ...]
    build: Callable[[], Built]
    is_peer: bool = True
    """Whether it counts for the ratio."""
    variables: tuple[str, ...] = ()
    """NAME=value, for its environment."""
    remark: str = ""
    """What the variables do."""

    @property
    def is_variant(self) -> bool:
        """Whether it is libasync in another build or setting."""
        return self.name.startswith(f"{OURS}-")


@dataclass(frozen=True)
class Program:
    """A runtime's program, built and ready to run."""

    runtime: Runtime
    path: Path
    description: str
    """Its version, and how it was built."""

    def command(self, *arguments: str | int | Path, under: tuple[str, ...] = ()) -> list[str]:
        """Runs it with its variables, and `under` a tool. All of that keeps one process id."""
        return ["env", *self.runtime.variables, *under, str(self.path), *map(str, arguments)]


def libasync(target: str = "bench-libasync") -> Runtime:
    """A target of bench/meson.build, on the libraries as users get them."""
    return Runtime(OURS, C_TOOLS, partial(build_libasync, "shared", target), is_peer=False)


def static(target: str = "bench-libasync") -> Runtime:
    """The same target, linked statically with LTO."""
    build = partial(build_libasync, "static", target)
    return Runtime(f"{OURS}-static", C_TOOLS, build, is_peer=False)


def variant(base: Runtime, name: str, variable: str, remark: str) -> Runtime:
    """The same program with a variable set."""
    variables = (*base.variables, variable)
    return replace(base, name=f"{OURS}-{name}", variables=variables, remark=remark)


def on_backend(base: Runtime, name: str) -> Runtime:
    """For a program that reads BENCH_BACKEND."""
    return variant(base, name, f"BENCH_BACKEND={name}", f"on the {name} back end")


def native_peer(name: str, package: str, library: str, *sources: str, program: str = "") -> Runtime:
    """A C or C++ peer. `sources` are patterns in bench/; a second program needs its own name."""
    patterns = sources or ("common/*.c", f"{name}/*.c*")
    build = partial(build_native, program or f"bench-{name}", package, library, patterns)
    return Runtime(name, ("g++", package), build)


SHARED = libasync()
STATIC = static()
THREADED = variant(SHARED, "threaded", "BENCH_IDLE_THREAD=1", "with a second, idle thread")
SOCKET = variant(SHARED, "socket", "BENCH_IDLE_SOCKET=1", "in a runtime that has an idle socket")
PEERS = (
    Runtime("tokio", ("cargo", "librust-tokio-dev", "librust-libc-dev"), build_tokio),
    native_peer("asio", "libasio-dev", "-lm"),
    native_peer("libuv", "libuv1-dev", "-l:libuv_a.a"),
    native_peer("libev", "libev-dev", "-l:libev.a"),
)


@cache
def program_of(runtime: Runtime) -> Program | None:
    """Builds it. Any but libasync that cannot be built is reported and left out."""
    offer_packages(*runtime.packages)
    try:
        path, description = runtime.build()
    except BenchError as error:
        if runtime.name == OURS:
            raise
        say(f"leaving out {runtime.name} (it needs {', '.join(runtime.packages)}): {error}")
        return None
    return Program(runtime, path, f"as {OURS}, {runtime.remark}" if runtime.remark else description)


def tool(target: str) -> Path:
    """Builds a target of bench/meson.build that is not measured, such as a load generator."""
    offer_packages(*C_TOOLS)
    return build_libasync("shared", target)[0]


@cache
def workloads_of(path: Path) -> frozenset[str]:
    """What a runtime's program lists."""
    return frozenset(output_of(path, "--list").split())
