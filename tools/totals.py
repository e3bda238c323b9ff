#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Totals the logs that ./dev test and ./dev check left, as "N passed, N failed".

Each cmocka case counts once for each build that ran it, and so does any other Meson test. A step
that failed with no failing test, as when its build broke, counts as one failure.
"""

import json
import sys
from collections import Counter
from pathlib import Path

RESULTS = Path("build-check")


def count(build: Path) -> Counter[str]:
    totals: Counter[str] = Counter()
    for log in build.glob("meson-logs/testlog*.json"):
        for line in log.read_text(encoding="utf-8").splitlines():
            test = json.loads(line)
            output = test.get("stdout") or ""
            cases = output.count("[       OK ]")
            if test["result"] in ("OK", "EXPECTEDFAIL"):
                totals["passed"] += cases if "[ RUN      ]" in output else 1
            elif test["result"] != "SKIP":
                totals["passed"] += cases
                totals["failed"] += max(1, output.count("[ RUN      ]") - cases - skipped(output))
    return totals


def skipped(output: str) -> int:
    return output.count("[  SKIPPED ]")


def main() -> int:
    builds = {path.stem: RESULTS / path.stem for path in RESULTS.glob("*")}
    builds["test"] = Path("build")
    totals: Counter[str] = Counter()
    for step, build in builds.items():
        counts = count(build)
        if (RESULTS / f"{step}.failed").exists():
            counts["failed"] = max(1, counts["failed"])
        totals += counts
    print(f"{totals['passed']} passed, {totals['failed']} failed")
    return 0 if totals["passed"] and not totals["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
