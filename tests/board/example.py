#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Talks to the board example's shell through its emulated UART.

usage: example.py BOARD FIRMWARE
"""

import os
import re
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

EMULATORS = {
    "microbit": ["qemu-system-arm", "-M", "microbit"],
    "riscv_virt": ["qemu-system-riscv32", "-M", "virt", "-bios", "none"],
}
PATIENCE_SECONDS = 60
HELP = "commands: .*\r\n"
LOST = "input came too fast"


class Terminal:
    def __init__(self, to_board: int, from_board: int) -> None:
        self.to_board, self.from_board = to_board, from_board
        self.deadline = time.monotonic() + PATIENCE_SECONDS

    def type(self, keys: str) -> None:
        os.write(self.to_board, keys.encode("latin-1"))

    def until_prompt(self) -> str:
        text = b""
        while not text.endswith(b"\r\n> "):
            left = self.deadline - time.monotonic()
            if left <= 0 or not select.select([self.from_board], [], [], left)[0]:
                sys.exit(f"out of time after {text!r}")
            text += os.read(self.from_board, 1) or sys.exit(f"the emulator ended after {text!r}")
        return text.decode().removesuffix("> ")

    def ask(self, keys: str, pattern: str) -> list[int]:
        """Returns the numbers in the pattern's groups."""
        self.type(keys)
        answer = self.until_prompt()
        if not (match := re.fullmatch(pattern, answer)):
            sys.exit(f"typed {keys!r} and got {answer!r}, not {pattern!r}")
        return [int(group) for group in match.groups()]


def edit_lines(terminal: Terminal) -> None:
    for end in ["\r", "\n", "\r\n", "\r\n", "\r"]:
        terminal.ask(f"what{end}", f"what\r\n{HELP}")
    terminal.ask("\n\n", "\r\n")  # the first is the late half of a CRLF
    terminal.ask("\bx\x7f\0\xff\r", "x\b \b\r\n")
    terminal.ask("a" * 31 + "\r", f"a{{31}}\r\n{HELP}")
    for length in [32, 100]:
        terminal.ask("a" * length + "\r", f"a{{{length}}}\r\nline too long\r\n")
    terminal.ask("a" * 33 + "\b\b\r", f"a{{33}}(?:\b \b){{2}}\r\n{HELP}")


def run_commands(terminal: Terminal) -> None:
    # This takes longer than the sensor's period, so the two meet on the bus.
    terminal.ask("serial\r", "serial\r\nTH-20417\r\n")
    samples = terminal.ask("watch\r", "watch\r\n" + r"(1[89]|2[0-5]) C\r\n" * 4)
    if len(set(samples)) == 1:
        sys.exit(f"the temperature stood still: {samples}")
    terminal.ask("heat\r", "heat\r\nheating at (18|19|20) C\r\n")


def crunch(terminal: Terminal) -> None:
    """The urgent task has an edge every 20 ms, while the main executor is stuck."""
    terminal.ask("crunch\r", "crunch\r\n(9|10|11) edges in 200 ms\r\n")


def overrun(terminal: Terminal) -> None:
    """Types more than the ring holds, until it happens to arrive faster than it is read."""
    for _ in range(50):
        losses = 0
        terminal.type("crunch\r" + "a" * 1000 + "\rmark 0\r")
        while f"mark {losses}\r\n" not in (answer := terminal.until_prompt()):
            if LOST in answer:
                losses += 1
                terminal.type(f"\rmark {losses}\r")
        if losses:
            return
    sys.exit("no overrun was reported")


def time_out(terminal: Terminal) -> None:
    """A line that is not finished in time is forgotten."""
    terminal.ask("hurry\r", "hurry\r\na line may now take 1 s\r\n")
    for keys, pattern in [("ser", "ser\r\ntimed out\r\n"), ("ial\r", f"ial\r\n{HELP}")]:
        terminal.type(keys)
        while (answer := terminal.until_prompt()) == "\r\ntimed out\r\n":
            pass  # this script was held up before it typed
        if not re.fullmatch(pattern, answer):
            sys.exit(f"typed {keys!r} and got {answer!r}")


def converse(terminal: Terminal) -> None:
    terminal.ask("", "ready\r\n")
    for part in [edit_lines, run_commands, crunch, overrun, time_out]:
        part(terminal)


@contextmanager
def boot(board: str, firmware: str, *options: str) -> Iterator[Terminal]:
    command = [*EMULATORS[board], "-display", "none", "-serial", "stdio", "-semihosting"]
    # While the processor is busy, its time is a count of instructions: about 16 million a second.
    command += ["-icount", "shift=6", "-kernel", firmware, *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as emulator:
        assert emulator.stdin and emulator.stdout
        try:
            yield Terminal(emulator.stdin.fileno(), emulator.stdout.fileno())
        finally:
            emulator.kill()


def main() -> None:
    with boot(sys.argv[1], sys.argv[2], "-monitor", "none") as terminal:
        converse(terminal)


if __name__ == "__main__":
    main()
