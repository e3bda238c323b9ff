#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Fails, and lists them, if any changes would break a program built against a release."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import interface
from interface import Interface, Member, is_private

# The two 32-bit ones align a 64-bit integer differently. Boards link statically, and have no ABI.
TARGETS = ["x86_64-linux-gnu", "i686-linux-gnu", "arm-linux-gnueabihf", "x86_64-w64-mingw32"]


def released_symbols(release: Path) -> Iterator[tuple[str, str, str]]:
    """The library, version and name of each symbol that programs may use."""
    for script in sorted(release.glob("abi/*.map")):
        nodes = re.findall(r"(?s)(LIBASYNC_[\d.]+) \{(.*?)\}", script.read_text("utf-8"))
        for version, body in nodes:
            for name in re.findall(r"(\w+);", body):
                yield script.stem, version, name


def exports(library: Path) -> set[tuple[str, str]]:
    """The names and versions that a library defines, or that it loads with the layers it needs."""
    if not library.exists():
        return set()
    command = ["readelf", "--wide", "--dynamic", "--dyn-syms", str(library)]
    table = subprocess.check_output(command, text=True)
    found = set(re.findall(r" \d+ (\w+)@@?(LIBASYNC_\S+)", table))
    for needed in re.findall(r"\(NEEDED\).*\[(libasync-.*)\]", table):
        found |= exports(library.with_name(needed))
    return found


def symbol_breaks(release: Path, build: Path) -> Iterator[str]:
    symbols = list(released_symbols(release))
    names = {library for library, _, _ in symbols}
    exported = {library: exports(build / f"{library}.so.1") for library in names}
    for library, version, name in symbols:
        if (name, version) not in exported[library]:
            yield f"{name}@{version} is gone from {library}"


def late_symbols(release: Path, tree: Path) -> Iterator[str]:
    """A program that used one would start on the release's libraries, and fail only at the call."""
    released = {(version, name) for _, version, name in released_symbols(release)}
    closed = {version for version, _ in released}
    for _, version, name in released_symbols(tree):
        if version in closed and (version, name) not in released:
            yield f"{name} was added to {version}, which is released: give it a new node"


def member_breaks(struct: str, old: dict[str, Member], new: dict[str, Member]) -> Iterator[str]:
    added = {name: member for name, member in new.items() if name not in old}
    for name, was in old.items():
        if name == "spare_":
            continue
        path = f"{struct}.{name}"
        now = new.get(name)
        if now is None:
            places = {(member.offset_bits, member.size_bits) for member in added.values()}
            if not is_private(path) or (was.offset_bits, was.size_bits) not in places:
                yield f"{path} is gone"
        elif now.offset_bits != was.offset_bits:
            yield f"{path} moved from byte {was.offset_bits / 8:g} to {now.offset_bits / 8:g}"
        elif now.size_bits != was.size_bits:
            yield f"{path} changed from {was.size_bits} bits to {now.size_bits}"
        elif now.type != was.type and not is_private(path):
            yield f"{path} changed from {was.type} to {now.type}"
    for name, now in added.items():
        covered = (0 <= now.offset_bits - was.offset_bits < was.size_bits for was in old.values())
        if not any(covered) and not is_private(f"{struct}.{name}"):
            yield f"{struct}.{name} is outside the spare words, where old programs leave rubbish"


def constructor_breaks(old: Interface, new: Interface, public: set[str]) -> Iterator[str]:
    """Programs hold copies of these, so a poll can rely on no more than the first release's did."""
    for name, body in old.constructors.items():
        if new.constructors.get(name) != body:
            yield f"the inline constructor {name} changed"
    for name, body in new.constructors.items():
        for word in sorted({name, *body} - public):
            if word in new.types and not re.fullmatch(r"async_(?!_ops_)\w+_t", word):
                yield f"the inline constructor {name} needs {word} in a public node of abi/"


def header_breaks(old: Interface, new: Interface, symbols: set[str]) -> Iterator[str]:
    for struct, members in old.members.items():
        if struct in new.members:  # a public one that is gone has lost its size, below
            yield from member_breaks(struct, members, new.members[struct])
    for name, value in old.values.items():
        unseen = name.startswith("ASYNC__") and name not in old.inlined
        if unseen or name.startswith("ASYNC_VERSION_"):
            continue
        if name not in new.values:
            if "async__" not in name:
                yield f"{name} is gone"
        elif new.values[name] != value:
            yield f"{name} changed from {value} to {new.values[name]}"
    for name, spelling in old.types.items():
        if is_private(name) and name not in symbols:
            continue
        if name not in new.types:
            yield f"{name} is no longer declared"
        elif new.types[name] != spelling:
            yield f"{name} changed from {spelling} to {new.types[name]}"
    for name in sorted(old.macros - new.macros):
        if not is_private(name):
            yield f"{name} is gone"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="the release's sources")
    parser.add_argument("tree", type=Path, help="the new sources")
    parser.add_argument("build", type=Path, help="the folder of the new shared libraries")
    parser.add_argument("--target", action="append", help="compare the headers for this one only")
    args = parser.parse_args()

    breaks = [*symbol_breaks(args.release, args.build), *late_symbols(args.release, args.tree)]
    symbols = {name for _, _, name in released_symbols(args.release)}
    public = {name for _, _, name in released_symbols(args.tree)}
    for target in args.target or TARGETS:
        old, new = interface.read(args.release, target), interface.read(args.tree, target)
        breaks += [f"{target}: {text}" for text in header_breaks(old, new, symbols)]
        breaks += [f"{target}: {text}" for text in constructor_breaks(old, new, public)]
        print(f"{target}: compared {len(old.members)} structs and {len(old.types)} declarations")
    sys.exit("\n".join(breaks) or 0)


if __name__ == "__main__":
    main()
