# SPDX-License-Identifier: MIT
"""file_order.py FOLDER: each of the simulator's files uses only those that sim.h lists above it."""

import re
import sys
from pathlib import Path

folder = Path(sys.argv[1])
order = re.findall(r"^ \* +(\w+\.c) ", (folder / "sim.h").read_text(), re.MULTILINE)
if sorted(order) != sorted(path.name for path in folder.glob("*.c")):
    sys.exit("sim.h must list each source file once")

code = [re.sub(r'/\*.*?\*/|".*?"', "", (folder / name).read_text(), flags=re.DOTALL) for name in order]
faults = []
for index, name in enumerate(order):
    defined = re.findall(r"^(?!static)\w[\w *]*?\b(async_\w+)(?:\(| =)", code[index], re.MULTILINE)
    if not defined:
        faults.append(f"found no definition in {name}")
    faults += [
        f"{order[above]} uses {symbol} of {name}, which is below it"
        for above in range(index)
        for symbol in defined
        if re.search(rf"\b{symbol}\b", code[above])
    ]
sys.exit("\n".join(faults) or None)
