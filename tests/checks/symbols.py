# SPDX-License-Identifier: MIT
"""Checks that a layer never allocates, keeps to its prefix, and exports just what it declares."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from toolchain import CC, NM, finish, flags_of, headers_in, output_of

# The allocator, and the calls that hand out its memory. Fortified ones are named __NAME_chk.
ALLOCATOR = re.compile(
    r"_*(malloc|calloc|realloc|reallocarray|free|aligned_alloc|posix_memalign|memalign|p?valloc"
    r"|s?brk|strn?dup|wcsdup|v?asprintf|getline|getdelim|open_memstream)(_chk)?"
)
# What the compiler and the linker add by themselves.
GENERATED = re.compile(r"__x86\.get_pc_thunk\.\w+|_init|_fini|_edata|_end|__bss_start|LIBASYNC_.*")


def symbols(library: Path, *options: str) -> set[str]:
    lines = output_of(NM, "--portability", "--extern-only", *options, library).splitlines()
    names = {line.split()[0].split("@")[0] for line in lines if line and not line.endswith(":")}
    return {name for name in names if not GENERATED.fullmatch(name)}


def declarations_of(package: str, include: Path) -> str:
    """The layer's headers, once comments are gone and macros expanded."""
    source = "".join(f"#include <{header}>\n" for header in headers_in(include))
    flags = [f"-I{include}", *flags_of(package, "--cflags")]
    return output_of(*CC, *flags, "-E", "-P", "-xc", "-", stdin=source)


def promised_names(include: Path, declarations: str) -> set[str]:
    """What the layer's own headers mark for export, on this target."""
    name = r"\s[^;]*?\b(async_\w+)[(;]"
    text = "".join((include / header).read_text("utf-8") for header in headers_in(include))
    here = re.findall(rf'visibility\("default"\)\)\){name}', declarations)
    return set(re.findall(rf"(?m)^ASYNC__(?:API|EXPORTED){name}", text)).intersection(here)


def problems_in(library: Path, declared: set[str], promised: set[str]) -> Iterator[str]:
    shared = library.suffix != ".a"
    table = ["--dynamic"] if shared else []
    defined = symbols(library, "--defined-only", *table)
    if not defined:
        yield f"{library.name} defines nothing"
    for name in sorted(symbols(library, "--undefined-only", *table)):
        if ALLOCATOR.fullmatch(name):
            yield f"{library.name} refers to the allocator: {name}"
    for name in sorted(promised - defined):
        yield f"{library.name} lacks {name}: define it, and list it in abi/"
    for name in sorted(defined):
        if not name.startswith("async_"):
            yield f"{library.name} has a global without the async_ prefix: {name}"
        elif shared and name not in declared:
            yield f"{library.name} exports a name that no header declares: {name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package")
    parser.add_argument("include", type=Path)
    parser.add_argument("libraries", type=Path, nargs="+")
    args = parser.parse_args()
    declarations = declarations_of(args.package, args.include)
    declared = set(re.findall(r"\w+", declarations))
    promised = promised_names(args.include, declarations)
    finish(fault for path in args.libraries for fault in problems_in(path, declared, promised))


if __name__ == "__main__":
    main()
