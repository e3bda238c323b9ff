#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Prints coverage by file and in total, and lists the lines that were not reached.

Argument: a build folder whose tests have run. A line or a branch that is compiled several times,
as in a header, counts once, and is reached if any copy is.
"""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path


def share(counts: list[int]) -> str:
    reached = sum(count > 0 for count in counts)
    percent = f"{100 * reached / len(counts):.1f}%" if counts else "-"
    return f"{f'{reached}/{len(counts)}':>11} {percent:>6}"


folder = Path(sys.argv[1])
notes = [str(path.relative_to(folder)) for path in folder.rglob("*.gcno")]
command = ["gcov", "--json-format", "--stdout", "--branch-probabilities", *notes]
gcov = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
if gcov.returncode != 0:
    sys.exit(f"{gcov.stderr}gcov failed: remove {folder}, and run this again")

lines: dict[str, Counter[int]] = defaultdict(Counter)
branches: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
for report in gcov.stdout.splitlines():
    for file in json.loads(report)["files"]:
        name = os.path.relpath(folder / file["file"])
        if not name.startswith("libasync-"):
            continue
        for line in file["lines"]:
            lines[name][line["line_number"]] += line["count"]
            for index, branch in enumerate(line["branches"]):
                branches[name][line["line_number"], index] += branch["count"]

all_lines = [count for file in lines.values() for count in file.values()]
all_branches = [count for file in branches.values() for count in file.values()]
if not any(all_lines):
    sys.exit("No line was reached: did a test run?")

unreached: list[str] = []
print(f"{'File':60}{'Lines':>18}{'Branches':>18}")
for name, counts in sorted(lines.items()):
    print(f"{name:60}{share(list(counts.values()))}{share(list(branches[name].values()))}")
    text = Path(name).read_text("utf-8").splitlines()
    unreached += [f"{name}:{n}: {text[n - 1].strip()}\n" for n in sorted(counts) if not counts[n]]
print(f"{'Total':60}{share(all_lines)}{share(all_branches)}")
(folder / "unreached.txt").write_text("".join(unreached), "utf-8")
print(f"The {len(unreached)} lines that no test reached are in {folder}/unreached.txt")
