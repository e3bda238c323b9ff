#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs a program of bench/wake/ on QEMU, one instruction at a time, and counts its wakes.

It prints the most instructions that a wake took from `wfi` to the task, the most from one `wfi` to
the next, and how many of all those were spent in a division of 64 bits.
"""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MARKER = "task_was_reached"
DIVISION = re.compile(r"__(aeabi_u?ldivmod|u?(div|mod|divmod)di[34]|gnu_u?ldivmod_helper)")


class Instruction(NamedTuple):
    function: str
    text: str


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=60).stdout


def disassemble(image: Path) -> dict[int, Instruction]:
    code = {}
    function = ""
    for line in output_of("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", image).splitlines():
        if heading := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            function = heading[1]
        elif body := re.fullmatch(r" *([0-9a-f]+):\t(.*)", line):
            code[int(body[1], 16)] = Instruction(function, " ".join(body[2].split()))
    return code


def execute(image: Path) -> list[int]:
    """The address of each instruction that the program executes."""
    old = "\n-singlestep" in output_of("qemu-system-arm", "-help")
    stepping = ["-singlestep"] if old else ["-accel", "tcg,one-insn-per-tb=on"]
    board = "-M mps2-an385 -display none -monitor none -serial none -semihosting"
    tracing = "-icount shift=0,sleep=off -d exec,nochain"
    addresses = []
    with tempfile.NamedTemporaryFile("r") as log:
        options = [*board.split(), *tracing.split(), *stepping, "-D", log.name]
        output_of("qemu-system-arm", *options, "-kernel", image)
        for line in log:
            if line.startswith("Trace"):
                addresses.append(int(line.split("/")[1], 16))
            elif line.startswith(("Stopped execution", "cpu_io_recompile")):
                addresses.pop()  # it was logged but not executed, and will be logged again
    return addresses


def instructions_to_task(cycle: list[Instruction]) -> int:
    for index, instruction in enumerate(cycle):
        if instruction.function == MARKER:
            return index
    sys.exit("the processor woke and slept again without reaching the task")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path)
    parser.add_argument("--listing", type=Path, help="write the longest cycle to this file")
    args = parser.parse_args()

    code = disassemble(args.image)
    trace = [code[address] for address in execute(args.image)]
    sleeps = [index + 1 for index, instruction in enumerate(trace) if instruction.text == "wfi"]
    cycles = [trace[start:end] for start, end in itertools.pairwise(sleeps)]
    if not cycles:
        sys.exit("the processor did not sleep between wakes")
    longest = max(cycles, key=len)
    if args.listing:
        lines = (f"{n:4} {step.function:32} {step.text}\n" for n, step in enumerate(longest, 1))
        args.listing.write_text("".join(lines), encoding="utf-8")
    dividing = max(sum(bool(DIVISION.match(step.function)) for step in cycle) for cycle in cycles)
    print(max(map(instructions_to_task, cycles)), len(longest), dividing)


if __name__ == "__main__":
    main()
