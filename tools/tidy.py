#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs clang-tidy once on each of the project's C and C++ files that a build folder compiles."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def tidy(database: Path, source: Path) -> bool:
    command = ["clang-tidy", "--quiet", "-p", str(database), str(source)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("only", type=Path, nargs="*", help="the folders or files to check")
    args = parser.parse_args()
    build = args.build.resolve()

    # A file that several programs share is listed for each, and would be checked that many times.
    # The first entry is kept: for a library file, the model check's comes later.
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    by_source = {(build / command["file"]).resolve(): command for command in reversed(commands)}
    foreign = (build, Path("subprojects").resolve())
    inside = [source for source in by_source if source.is_relative_to(Path.cwd())]
    sources = [source for source in inside if not any(map(source.is_relative_to, foreign))]
    sources.sort(key=os.path.getsize, reverse=True)  # the slowest first
    if args.only:
        sources = [s for s in sources if any(s.is_relative_to(p.resolve()) for p in args.only)]
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(by_source.values())))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda source: tidy(database, source), sources))
    print(f"{sum(clean)} of {len(clean)} files are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
