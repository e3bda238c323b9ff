# SPDX-License-Identifier: MIT
"""Checks that each header of a layer compiles alone, as C and C++, and includes nothing foreign.

Its macros have our prefix, but for the short names that a program can turn off.
The package's flags reach only its own headers and those of the layers that it requires.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from toolchain import CC, WARNINGS, failure_of, finish, flags_of, headers_in, includes_of

FREESTANDING = {"limits.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h"}
SHORT_NAMES = re.compile(r"#ifndef ASYNC_NO_SHORT_NAMES\n(?:.+\n)+")  # up to the next empty line
# A program from before these short names may have its own, which must not be redefined.
OWN_NAMES = [f"-DAWAIT_{name}" for name in ("CLOSE", "EACH", "UNTIL", "UNTIL_WITHIN", "INTO_WITHIN")]


def foreign_includes(include: Path, flags: list[str]) -> Iterator[str]:
    folders = [include, *(Path(flag[2:]) for flag in flags if flag.startswith("-I"))]
    for header in include.rglob("*.h"):
        for name in includes_of(header.read_text(encoding="utf-8")):
            if name.startswith("libasync/"):
                if not any((folder / name).exists() for folder in folders):
                    yield f"{header} includes {name}, which is not in this layer or a lower one"
            elif name not in FREESTANDING:
                yield f"{header} includes {name}, which is not freestanding C"


def unprefixed_macros(include: Path) -> Iterator[str]:
    for header in include.rglob("*.h"):
        text = SHORT_NAMES.sub("", header.read_text(encoding="utf-8"))
        for name in re.findall(r"^#\s*define (?!ASYNC_|async_|LIBASYNC_)(\w+)", text, re.MULTILINE):
            yield f"{header} defines {name}, with no prefix and despite ASYNC_NO_SHORT_NAMES"


def compile_failures(include: Path, flags: list[str], cxx: list[str]) -> Iterator[str]:
    compilers = [[*CC, "-xc", "-std=c11", "-O2", *WARNINGS]]  # which has the inline constructors
    compilers += [[name, "-xc++", "-std=c++11", *WARNINGS] for name in cxx]
    with tempfile.TemporaryDirectory() as scratch:
        sources = []
        for header in headers_in(include):
            source = Path(scratch, header.replace("/", "-") + ".c")
            # Twice, to try the guard; and ISO C forbids an empty file.
            source.write_text(f"#include <{header}>\n" * 2 + "extern int not_empty;\n")
            sources.append(source)
        for compiler in compilers:
            options = ["-fsyntax-only", f"-I{include}", *flags, *OWN_NAMES]
            if failure := failure_of(*compiler, *options, *sources):
                yield f"a header does not compile alone with {' '.join(compiler)}: {failure}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package")
    parser.add_argument("include", type=Path)
    parser.add_argument("--cxx", action="append", default=[], help="a C++ compiler to try")
    args = parser.parse_args()
    if not args.cxx:
        print("C++ is skipped: there is no compiler for it")
    flags = flags_of(args.package, "--cflags")
    failures = [*foreign_includes(args.include, flags), *unprefixed_macros(args.include)]
    finish([*failures, *compile_failures(args.include, flags, args.cxx)])


if __name__ == "__main__":
    main()
