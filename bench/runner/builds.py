# SPDX-License-Identifier: MIT
"""How each program is built, and the words that say so."""

import re
import shutil
from functools import cache
from pathlib import Path

from .commands import BUILD, ROOT, BenchError, output_of, say

Built = tuple[Path, str]
"""A program, and its version and how it was built."""

C_TOOLS = ("gcc", "libc6-dev", "meson", "ninja-build", "pkg-config", "liburing-dev")
PEER_FLAGS = ("-O3", "-DNDEBUG", "-flto", "-pthread")

# The folder, the options and the words for each linkage.
LINKAGES = {
    "shared": ("shared-O2", ("-Doptimization=2", "-Db_lto=false"), "shared libraries, -O2, no LTO"),
    "static": ("static-lto", ("-Doptimization=3", "-Db_lto=true"), "static libraries, -O3, LTO"),
}


def compiler() -> str:
    """The one that builds all the C and C++."""
    return f"GCC {output_of('gcc', '-dumpfullversion').strip()}"


@cache
def build_libasync(linkage: str, target: str) -> Built:
    """Builds a target of bench/meson.build against "shared" or "static" libraries."""
    name, options, words = LINKAGES[linkage]
    folder = BUILD / name
    say(f"building {target} ({linkage})")
    if not (folder / "build.ninja").exists():
        common = ["-Ddebug=false", f"-Ddefault_library={linkage}"]
        parts = ["-Dbenchmarks=enabled", "-Dtests=disabled", "-Dexamples=disabled"]
        output_of("env", "CC=gcc", "meson", "setup", *options, *common, *parts, folder, ROOT)
    output_of("ninja", "-C", folder, f"bench/{target}")
    return folder / "bench" / target, f"{words}, {compiler()}"


def reconfigure(linkage: str) -> None:
    """Has Meson look again for what it did not find."""
    output_of("meson", "setup", "--reconfigure", BUILD / LINKAGES[linkage][0], ROOT)


@cache
def build_tokio() -> Built:
    """Builds offline from Debian's crates, in a copy, since cargo writes beside the manifest."""
    folder = BUILD / "tokio"
    crates = Path("/usr/share/cargo/registry")
    if not any(crates.glob("tokio-1.*")):
        raise BenchError(f"there is no tokio in {crates}")
    say("building bench-tokio")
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
    words = f"{version}, release, LTO, one codegen unit, panic=abort, rustc {rustc}"
    return folder / "target/release/bench-tokio", words


def package_version(package: str) -> str:
    """The upstream version of an installed Debian package."""
    return output_of("dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package)


def is_fresh(program: Path, sources: list[Path]) -> bool:
    """Whether it is newer than its sources, the headers that they may include and this recipe."""
    inputs = (*sources, *ROOT.glob("bench/**/*.h"), *ROOT.glob("examples/**/*.h"), Path(__file__))
    return program.exists() and all(p.stat().st_mtime < program.stat().st_mtime for p in inputs)


@cache
def build_native(name: str, package: str, library: str, patterns: tuple[str, ...]) -> Built:
    """Builds a C or C++ peer from the sources that match in bench/, against a Debian package."""
    version = package_version(package)
    folder = BUILD / f"{name}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / name
    sources = [path for pattern in patterns for path in sorted((ROOT / "bench").glob(pattern))]
    if not is_fresh(program, sources):
        say(f"building {name}")
        objects = [folder / f"{source.parent.name}-{source.stem}.o" for source in sources]
        for source, output in zip(sources, objects):
            language = "-std=c11" if source.suffix == ".c" else "-std=c++20"
            output_of("gcc", language, *PEER_FLAGS, "-D_GNU_SOURCE", "-c", source, "-o", output)
        output_of("g++", *PEER_FLAGS, *objects, library, "-o", program)
    how = "Debian's static library, which has no LTO" if library.endswith(".a") else "headers only"
    return program, f"{version}, {how}; the program at -O3 with LTO, {compiler()}"
