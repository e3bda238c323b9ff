#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Checks that each misuse sample is refused for its stated reason.

A sample is a C file in the folder of its layer. It holds its mistake under `#if MISTAKE` and the
remedy under `#else`, and its first comment says what each compiler must answer:

     * gcc: error: PATTERN
     * gcc -O0: missed
     * clang: warning: PATTERN

PATTERN is a regular expression, sought in that diagnostic's own line. A line with an optimisation
level overrides the one without. `missed` records a known gap, and checks nothing, since a newer
compiler may close it. The remedy must compile without a word under -Wall -Wextra -Wpedantic.

The library's headers are system headers, as they are once installed, and the mistake is compiled
with no warning options.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LEVELS = ("-O0", "-O2")
STRICT = ("-O2", "-Wall", "-Wextra", "-Wpedantic")
SKIPPED = 77


def build(command: list[str], sample: Path, *flags: str) -> tuple[bool, str]:
    """Returns whether the sample compiled, and the diagnostics."""
    result = subprocess.run(
        [*command, *flags, "-S", "-o", os.devnull, str(sample)],
        capture_output=True,
        text=True,
        env={**os.environ, "LC_ALL": "C"},
        check=False,
    )
    return result.returncode == 0, result.stderr


def expectation(sample: Path, family: str, level: str) -> str:
    """Returns what the sample says that this compiler answers, or an empty string."""
    for label in (f"{family} {level}", family):
        if found := re.search(rf"^ \* {label}: (.+)$", sample.read_text(), re.MULTILINE):
            return found[1]
    return ""


def faults(command: list[str], family: str, sample: Path) -> Iterator[str]:
    """Yields each way in which the compiler departs from the sample's comment."""
    compiled, output = build(command, sample, "-DMISTAKE=0", *STRICT)
    if not compiled or output:
        yield f"the remedy does not compile cleanly\n{output}"
    for level in LEVELS:
        expected = expectation(sample, family, level)
        if expected == "missed":
            continue
        severity, _, pattern = expected.partition(": ")
        if severity not in ("error", "warning") or not pattern:
            yield f"needs a line ' * {family}: error: PATTERN'"
            return
        compiled, output = build(command, sample, "-DMISTAKE=1", level)
        said = re.search(rf": {severity}: .*(?:{pattern})", output)
        if not said or compiled != (severity == "warning"):
            yield f"at {level}, expected {expected}\n{output or 'but it compiled in silence'}"


def main() -> int:
    parser = argparse.ArgumentParser(description="Check the misuse samples on one compiler.")
    parser.add_argument("compiler")
    parser.add_argument("--include", action="append", default=[], metavar="DIR")
    parser.add_argument("--samples", action="append", required=True, type=Path, metavar="DIR")
    args = parser.parse_args()
    if not shutil.which(args.compiler):
        print(f"skipped: {args.compiler} is not installed")
        return SKIPPED

    # On macOS, `gcc` is Clang.
    version = subprocess.check_output([args.compiler, "--version"], text=True)
    family = "clang" if "clang" in version else "gcc"
    command = [args.compiler, "-std=c11", f"-I{Path(__file__).parent}"]
    command += [f"-isystem{folder}" for folder in args.include]
    samples = sorted(sample for folder in args.samples for sample in folder.glob("*.c"))
    found = [f"{sample}: {fault}" for sample in samples for fault in faults(command, family, sample)]
    print(*found, f"{len(samples)} samples, {len(found)} faults", sep="\n")
    return 1 if found or not samples else 0


if __name__ == "__main__":
    sys.exit(main())
