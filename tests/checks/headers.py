# SPDX-License-Identifier: MIT
"""Checks that each header of a layer compiles alone, as C and C++, and includes nothing foreign.

The package's flags reach only its own headers and those of the layers that it requires.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from toolchain import CC, WARNINGS, failure_of, finish, flags_of, headers_in, includes_of

FREESTANDING = {"limits.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h"}


def foreign_includes(include: Path, flags: list[str]) -> Iterator[str]:
    folders = [include, *(Path(flag[2:]) for flag in flags if flag.startswith("-I"))]
    for header in include.rglob("*.h"):
        for name in includes_of(header.read_text(encoding="utf-8")):
            if name.startswith("libasync/"):
                if not any((folder / name).exists() for folder in folders):
                    yield f"{header} includes {name}, which is not in this layer or a lower one"
            elif name not in FREESTANDING:
                yield f"{header} includes {name}, which is not freestanding C"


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
            options = ["-fsyntax-only", f"-I{include}", *flags]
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
    finish(
        [*foreign_includes(args.include, flags), *compile_failures(args.include, flags, args.cxx)]
    )


if __name__ == "__main__":
    main()
