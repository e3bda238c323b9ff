# SPDX-License-Identifier: MIT
"""Checks that the installed types have the same size and alignment in C and in C++."""

import re
import tempfile

from toolchain import flags_of, output_of

flags = flags_of("libasync", "--cflags")
include = "#include <libasync/libasync.h>\n"
declarations = output_of("cc", *flags, "-E", "-xc", "-", stdin=include)
types = sorted(set(re.findall(r"\b(?:struct|enum) async_\w+(?= \{)", declarations)))
lines = [f'printf("{name} %zu %zu\\n", sizeof({name}), __alignof__({name}));' for name in types]
program = f"{include}#include <stdio.h>\nint main(void) {{ {' '.join(lines)} }}\n"

layouts = []
with tempfile.TemporaryDirectory() as scratch:
    for compiler, language in ("gcc", "c"), ("g++", "c++"), ("clang++", "c++"):
        output_of(compiler, *flags, f"-x{language}", "-", "-o", f"{scratch}/layouts", stdin=program)
        layouts.append(output_of(f"{scratch}/layouts").splitlines())
assert len(types) > 100 and layouts[0] == layouts[1] == layouts[2], layouts
print(f"{len(types)} types have the same layout in C and C++")
