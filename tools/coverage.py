#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Prints coverage by file and in total, and lists the lines that were not reached.

Arguments: gcovr's JSON report, and the file to write the list to.
"""

import json
import sys
from pathlib import Path


def share(counts: list[int]) -> str:
    reached = sum(count > 0 for count in counts)
    percent = f"{100 * reached / len(counts):.1f}%" if counts else "-"
    return f"{f'{reached}/{len(counts)}':>11} {percent:>6}"


report, listing = Path(sys.argv[1]), Path(sys.argv[2])
all_lines: list[int] = []
all_branches: list[int] = []
unreached: list[str] = []
print(f"{'File':60}{'Lines':>18}{'Branches':>18}")
for file in sorted(json.loads(report.read_text("utf-8"))["files"], key=lambda f: str(f["file"])):
    name = file["file"]
    code = [line for line in file["lines"] if not line.get("gcovr/noncode")]
    lines = [line["count"] for line in code]
    branches = [branch["count"] for line in code for branch in line["branches"]]
    all_lines += lines
    all_branches += branches
    print(f"{name:60}{share(lines)}{share(branches)}")
    text = Path(name).read_text("utf-8").splitlines()
    numbers = [line["line_number"] for line in code if line["count"] == 0]
    unreached += [f"{name}:{number}: {text[number - 1].strip()}\n" for number in numbers]
if not any(all_lines):
    sys.exit("No line was reached: did a test run?")
print(f"{'Total':60}{share(all_lines)}{share(all_branches)}")
listing.write_text("".join(unreached), "utf-8")
print(f"The {len(unreached)} lines that no test reached are in {listing}")
