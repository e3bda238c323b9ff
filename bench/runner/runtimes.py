# SPDX-License-Identifier: MIT
"""The runtimes that are compared, and how the program of each is built."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .commands import BUILD, ROOT, BenchError, offer_packages, output_of, say

OURS = "libasync"


@dataclass(frozen=True)
class Runtime:
    """One side of the comparison."""

    name: str
    packages: tuple[str, ...]
    build: Callable[[Path], tuple[Path, str]]
    """Builds in the given folder, and returns the program and the versions that went into it."""
    is_peer: bool = True


@dataclass(frozen=True)
class Program:
    """A runtime's program, built and ready to run."""

    runtime: Runtime
    path: Path
    versions: str
    workloads: frozenset[str]


def build_libasync(linkage: str, folder: Path) -> tuple[Path, str]:
    """Builds our side as a release with LTO, against "static" or "shared" libraries."""
    if not (folder / "build.ninja").exists():
        options = ["-Dbuildtype=release", "-Db_lto=true", f"-Ddefault_library={linkage}"]
        parts = ["-Dbenchmarks=enabled", "-Dtests=disabled", "-Dexamples=disabled"]
        output_of("meson", "setup", *options, *parts, folder, ROOT)
    output_of("meson", "compile", "-C", folder, "bench-libasync")
    program = folder / "bench/bench-libasync"
    return program, f"{linkage}, {output_of(program, '--compiler').strip()}"


def build_tokio(folder: Path) -> tuple[Path, str]:
    """Builds offline from Debian's crates, in a copy, since cargo writes beside the manifest."""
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


def build_native(package: str, library: str, folder: Path) -> tuple[Path, str]:
    """Builds a C or C++ peer from the folder of its name, as a release with LTO."""
    folder.mkdir(parents=True, exist_ok=True)
    objects = []
    for source in (*ROOT.glob("bench/common/*.c"), *ROOT.glob(f"bench/{folder.name}/*.c*")):
        objects.append(folder / f"{source.parent.name}-{source.stem}.o")
        language = "-std=c11" if source.suffix == ".c" else "-std=c++20"
        output_of("gcc", language, *RELEASE, "-D_GNU_SOURCE", "-c", source, "-o", objects[-1])
    program = folder / f"bench-{folder.name}"
    output_of("g++", *RELEASE, *objects, library, "-o", program)
    version = output_of("dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package)
    return program, f"{version}, {output_of(program, '--compiler').strip()}"


def native_peer(name: str, package: str, library: str) -> Runtime:
    """A peer from a Debian package, linked statically as our side is."""
    return Runtime(name, ("g++", package), partial(build_native, package, library))


RELEASE = ("-O3", "-DNDEBUG", "-flto", "-pthread")
C_TOOLS = ("gcc", "libc6-dev", "meson", "ninja-build")

RUNTIMES = (
    Runtime(OURS, C_TOOLS, partial(build_libasync, "static"), is_peer=False),
    Runtime("libasync-shared", C_TOOLS, partial(build_libasync, "shared"), is_peer=False),
    Runtime("tokio", ("cargo", "librust-tokio-dev", "librust-libc-dev"), build_tokio),
    native_peer("asio", "libasio-dev", "-lm"),
    native_peer("libuv", "libuv1-dev", "-l:libuv_a.a"),
    native_peer("libev", "libev-dev", "-l:libev.a"),
)


def build_programs() -> list[Program]:
    """Builds every runtime's program. A peer that cannot be built is reported and left out."""
    programs = []
    for runtime in RUNTIMES:
        say(f"building {runtime.name}")
        offer_packages(*runtime.packages)
        try:
            path, versions = runtime.build(BUILD / runtime.name)
            workloads = frozenset(output_of(path, "--list").split())
        except BenchError as error:
            if not runtime.is_peer:
                raise
            say(f"leaving out {runtime.name} (it needs {', '.join(runtime.packages)}): {error}")
        else:
            programs.append(Program(runtime, path, versions, workloads))
    return programs
