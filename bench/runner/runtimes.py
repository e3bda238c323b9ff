# SPDX-License-Identifier: MIT
"""The runtimes that are compared, and how the program of each is built."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from .commands import BUILD, ROOT, BenchError, offer_packages, output_of, say
from .workloads import Workload

OURS = "libasync"
CLIENT = BUILD / "static/bench/bench-client"


@dataclass(frozen=True)
class Runtime:
    """One side of the comparison."""

    name: str
    packages: tuple[str, ...]
    build: Callable[[], tuple[Path, str]]
    """Returns the program, and the versions that went into it."""
    is_peer: bool = True
    variables: dict[str, str] = field(default_factory=dict)
    suits: Callable[[Workload], bool] = lambda workload: True
    """Whether a variant of ours has anything to show on that workload."""


@dataclass(frozen=True)
class Program:
    """A runtime's program, built and ready to run."""

    runtime: Runtime
    path: Path
    versions: str
    workloads: frozenset[str]

    def offers(self, workload: Workload) -> bool:
        """Every program is an echo server; the other workloads it lists."""
        known = workload.connections > 0 or workload.name in self.workloads
        return known and self.runtime.suits(workload)


@cache
def build_libasync(linkage: str) -> tuple[Path, str]:
    """Builds our side as a release with LTO, against "static" or "shared" libraries."""
    folder = BUILD / linkage
    if not (folder / "build.ninja").exists():
        options = ["-Dbuildtype=release", "-Db_lto=true", f"-Ddefault_library={linkage}"]
        parts = ["-Dbenchmarks=enabled", "-Dtests=disabled", "-Dexamples=disabled"]
        output_of("meson", "setup", *options, *parts, folder, ROOT)
    output_of("meson", "compile", "-C", folder, "bench-libasync", "bench-client")
    program = folder / "bench/bench-libasync"
    return program, f"{linkage}, {output_of(program, '--compiler').strip()}"


def build_tokio() -> tuple[Path, str]:
    """Builds offline from Debian's crates, in a copy, since cargo writes beside the manifest."""
    folder = BUILD / "tokio"
    crates = Path("/usr/share/cargo/registry")
    if not any(crates.glob("tokio-1.*")):
        raise BenchError(f"there is no tokio in {crates}")
    shutil.copytree(ROOT / "bench/tokio", folder, dirs_exist_ok=True)
    (folder / "Cargo.lock").unlink(missing_ok=True)
    output_of(
        *("cargo", "build", "--release", "--offline"),
        *("--manifest-path", folder / "Cargo.toml", "--target-dir", folder / "target"),
        *("--config", 'source.crates-io.replace-with="debian"'),
        *("--config", f'source.debian.directory="{crates}"'),
    )
    lock = (folder / "Cargo.lock").read_text(encoding="utf-8")
    version = re.findall(r'name = "tokio"\nversion = "(.*)"', lock)[0]
    rustc = output_of("rustc", "--version").split()[1]
    return folder / "target/release/bench-tokio", f"{version}, rustc {rustc}"


def build_native(name: str, package: str, library: str) -> tuple[Path, str]:
    """Builds a C or C++ peer from the folder of its name, as a release with LTO."""
    folder = BUILD / name
    folder.mkdir(parents=True, exist_ok=True)
    objects = []
    for source in (*ROOT.glob("bench/common/*.c"), *ROOT.glob(f"bench/{name}/*.c*")):
        objects.append(folder / f"{source.parent.name}-{source.stem}.o")
        language = "-std=c11" if source.suffix == ".c" else "-std=c++20"
        output_of("gcc", language, *RELEASE, "-D_GNU_SOURCE", "-c", source, "-o", objects[-1])
    program = folder / f"bench-{name}"
    output_of("g++", *RELEASE, *objects, library, "-o", program)
    version = output_of("dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package)
    return program, f"{version}, {output_of(program, '--compiler').strip()}"


def native_peer(name: str, package: str, library: str) -> Runtime:
    """A peer from a Debian package, linked statically as our side is."""
    return Runtime(name, ("g++", package), partial(build_native, name, package, library))


RELEASE = ("-O3", "-DNDEBUG", "-flto", "-pthread")
C_TOOLS = ("gcc", "libc6-dev", "meson", "ninja-build", "pkg-config", "liburing-dev")

STATIC = Runtime(OURS, C_TOOLS, partial(build_libasync, "static"), is_peer=False)


def on_backend(name: str) -> Runtime:
    """Our echo server on another back end. Callgrind cannot follow io_uring."""
    return replace(
        STATIC,
        name=f"{OURS}-{name}",
        variables={"BENCH_BACKEND": name},
        suits=lambda w: 0 < w.connections <= 1_000 and w.unit != "instructions",
    )


RUNTIMES = (
    STATIC,
    replace(STATIC, name=f"{OURS}-shared", build=partial(build_libasync, "shared")),
    replace(
        STATIC,
        name=f"{OURS}-threaded",
        variables={"BENCH_IDLE_THREAD": "1"},
        suits=lambda w: not re.search("^pool_|_mt$|_bytes$|^echo_(p|sys)", w.name),
    ),
    on_backend("io_uring"),
    on_backend("poll"),
    Runtime("tokio", ("cargo", "librust-tokio-dev", "librust-libc-dev"), build_tokio),
    native_peer("asio", "libasio-dev", "-lm"),
    native_peer("libuv", "libuv1-dev", "-l:libuv_a.a"),
    native_peer("libev", "libev-dev", "-l:libev.a"),
)
PEERS = tuple(runtime.name for runtime in RUNTIMES if runtime.is_peer)


def build_programs() -> list[Program]:
    """Builds every runtime's program. Another that cannot be built is reported and left out."""
    programs = []
    for runtime in RUNTIMES:
        say(f"building {runtime.name}")
        offer_packages(*runtime.packages)
        try:
            path, versions = runtime.build()
            workloads = frozenset(output_of(path, "--list").split())
            if "BENCH_BACKEND" in runtime.variables:  # the kernel may refuse it
                output_of(CLIENT, "1", "1", path, "--echo", "1", variables=runtime.variables)
        except BenchError as error:
            if runtime.name == OURS:
                raise
            say(f"leaving out {runtime.name} (it needs {', '.join(runtime.packages)}): {error}")
        else:
            programs.append(Program(runtime, path, versions, workloads))
    return programs
