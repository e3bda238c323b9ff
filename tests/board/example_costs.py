#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Measures the micro:bit example's longest masked stretch and deepest stack, while its shell is
used, and fails if either passes the limit that the manual gives.

usage: example_costs.py FIRMWARE docs/embedded.md
"""

import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import example

PAINT = b"\xa5"
PAINTED = 4096


def tool(name: str, *arguments: str) -> str:
    return subprocess.check_output([f"arm-none-eabi-{name}", *arguments], text=True)


def executed(trace: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The address and function of each instruction. QEMU also logs some that it then puts off."""
    held = None
    for line in trace:
        if line.startswith("Trace"):
            if held:
                yield held
            held = int(line.split("/", 2)[1], 16), line.rsplit("]", 1)[1].strip()
        elif line.startswith(("Stopped execution", "cpu_io_recompile")):
            held = None


def masked_stretches(firmware: str, trace: Iterable[str]) -> Iterator[tuple[list[str], bool]]:
    """The function of each instruction from a `cpsid` to the write of PRIMASK that undoes it, and
    whether the processor slept in between."""
    code = tool("objdump", "--disassemble", "--no-show-raw-insn", firmware)
    found = re.findall(r"(?mi)^ *([0-9a-f]+):\s+(cpsid|cpsie|wfi|msr(?=\s+primask))", code)
    kinds = {int(address, 16): kind for address, kind in found}
    depth, slept = 0, False
    stretch: list[str] = []
    for address, function in executed(trace):
        kind = kinds.get(address)
        if depth:
            stretch.append(function)
            slept |= kind == "wfi"
        if kind == "cpsid":
            depth += 1
        elif kind in ("cpsie", "msr"):
            if depth == 0:
                sys.exit(f"the trace was misread: {function} unmasked twice")
            depth = 0 if kind == "cpsie" else depth - 1
            if depth == 0:
                yield stretch, slept
                stretch, slept = [], False


def measure_masking(firmware: str, folder: Path) -> tuple[int, int]:
    """The longest stretch of all, and the longest round a sleep. A crunch is too long to trace."""
    log = folder / "trace"
    options = ["-monitor", "none", "-singlestep", "-d", "exec,nochain", "-D", str(log)]
    with example.boot("microbit", firmware, *options) as terminal:
        terminal.ask("", "ready\r\n")
        for part in [example.edit_lines, example.run_commands, example.time_out]:
            part(terminal)
    longest: dict[bool, list[str]] = {False: [], True: []}
    with log.open() as trace:
        whole_lines = (line for line in trace if line.endswith("\n"))
        for stretch, slept in masked_stretches(firmware, whole_lines):
            longest[slept] = max(longest[slept], stretch, key=len)
    if not all(longest.values()):
        sys.exit("the trace has no critical section, or no sleep")
    worst = max(longest.values(), key=len)
    shares = (f"{name} {worst.count(name)}" for name in dict.fromkeys(worst))
    print("the longest stretch:", ", ".join(shares))
    return len(worst), len(longest[True])


def measure_stack(firmware: str, folder: Path) -> int:
    """Paints the stack before the start, and sees afterwards how much paint is left."""
    paint, dump, monitor = folder / "paint", folder / "dump", folder / "monitor"
    paint.write_bytes(PAINT * PAINTED)
    top = re.findall(r"(?m)^(\w+) \w __stack$", tool("nm", firmware))[0]
    bottom = int(top, 16) - PAINTED
    options = ["-monitor", f"unix:{monitor},server,nowait"]
    options += ["-device", f"loader,file={paint},addr={bottom},force-raw=on"]
    with example.boot("microbit", firmware, *options) as terminal:
        example.converse(terminal)
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(example.PATIENCE_SECONDS)
            connection.connect(str(monitor))
            connection.sendall(f'memsave {bottom} {PAINTED} "{dump}"\nquit\n'.encode())
            while connection.recv(4096):
                pass
    return len(dump.read_bytes().lstrip(PAINT))


def main() -> None:
    firmware, manual = sys.argv[1], Path(sys.argv[2]).read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        masked, idle = measure_masking(firmware, Path(folder))
        stack = measure_stack(firmware, Path(folder))
    figures = {"Longest masked stretch": masked, "Masked round a sleep": idle, "Stack depth": stack}
    failed = False
    for row, figure in figures.items():
        match = re.search(rf"(?m)^\| {row}.*\| ([\d,]+) \|$", manual)
        limit = int(match[1].replace(",", "")) if match else 0
        print(f"{row}: {figure}, and the manual's limit is {limit}")
        failed |= figure > limit
    sys.exit(failed)


if __name__ == "__main__":
    main()
