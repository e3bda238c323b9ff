# SPDX-License-Identifier: MIT
"""Runs the sweeps, and checks that they dropped every public future of the layers.

Arguments: the top folder, the layers with commas between them, and the sweep programs.
"""

import re
import subprocess
import sys
from pathlib import Path

root, layers, programs = Path(sys.argv[1]), sys.argv[2].split(","), sys.argv[3:]
rows = [line.split() for line in (root / "layers.txt").read_text("utf-8").splitlines()]
folders = [root / row[1] / "include/libasync" for row in rows if row and row[0] in layers]
headers = "".join(path.read_text("utf-8") for folder in folders for path in folder.glob("*.h"))
futures = set(re.findall(r"(?ms)^    ASYNC_(?:FUTURE|CORO).*?^\} (\w+);", headers))
futures = {name for name in futures if not name.startswith("async__")}
# Only boards have this one. core/tasks/interrupt_executor.c drops it at each point.
futures.discard("async_interrupt_executor_close_t")
if len(futures) < 40:
    sys.exit(f"only {len(futures)} futures were found in the headers")

swept: set[str] = set()
for program in programs:
    run = subprocess.run([program], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{run.stdout}{run.stderr}{program} failed")
    swept.update(re.findall(r"(?m)^swept: (\w+)$", run.stdout))

print(f"{len(futures & swept)} of {len(futures)} futures were swept")
if futures - swept:
    sys.exit(f"no sweep dropped these midway: {', '.join(sorted(futures - swept))}. See sweep.h")
