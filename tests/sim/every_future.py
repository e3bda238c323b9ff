# SPDX-License-Identifier: MIT
"""Checks that the sweeps name every public future of the libraries. Argument: the top folder."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
headers = "".join(path.read_text("utf-8") for path in root.glob("libasync-*/**/libasync/*.h"))
futures = set(re.findall(r"(?ms)^    ASYNC_(?:FUTURE|CORO).*?^\} (\w+);", headers))
swept = "".join(path.read_text("utf-8") for path in root.glob("tests/sim/sweep_*.c"))
missing = sorted(name for name in futures if not re.search(rf"\b{name}\b", swept))
print(f"{len(futures)} futures")
if missing or len(futures) < 40:
    sys.exit(f"no sweep for {missing}")
