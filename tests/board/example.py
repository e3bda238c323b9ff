#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Talks to the board example through its emulated UART.

usage: example.py BOARD FIRMWARE
"""

import os
import re
import select
import subprocess
import sys
import time
from pathlib import Path

EMULATORS = {
    "microbit": ["qemu-system-arm", "-M", "microbit"],
    "riscv_virt": ["qemu-system-riscv32", "-M", "virt", "-bios", "none"],
}
BLINK_SECONDS = 0.25
PATIENCE_SECONDS = 20


def read_line(uart: int, deadline: float) -> str:
    line = b""
    while not line.endswith(b"\r\n"):
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([uart], [], [], left)[0]:
            sys.exit(f"out of time after {line!r}")
        line += os.read(uart, 1) or sys.exit(f"the emulator ended after {line!r}")
    return line.decode().removesuffix("\r\n")


def converse(to_board: int, from_board: int, started: float) -> None:
    """Every line comes back whole, and blinking goes on meanwhile, no faster than it should."""
    deadline = started + PATIENCE_SECONDS
    if (greeting := read_line(from_board, deadline)) != "ready":
        sys.exit(f"unexpected greeting {greeting!r}")
    lines = blinks = 0
    while lines < 10 or blinks < 2:
        lines += 1
        text = f"line {lines} through the channel"
        os.write(to_board, f"{text}\r".encode())
        answer = read_line(from_board, deadline)
        match = re.fullmatch(rf"{text} \[blinks: (\d+)\]", answer)
        if not match:
            sys.exit(f"sent {text!r} and got {answer!r}")
        blinks = int(match[1])
        if blinks * BLINK_SECONDS > time.monotonic() - started:
            sys.exit(f"blink {blinks} came early")
        time.sleep(0.02)
    # With the UART silent, only the alarm can end a sleep.
    while True:
        time.sleep(3 * BLINK_SECONDS)
        os.write(to_board, b"\r")
        before, blinks = blinks, int(re.findall(r"\d+", read_line(from_board, deadline))[0])
        if blinks >= before + 2:
            return


def run(board: str, firmware: Path) -> None:
    command = [*EMULATORS[board], "-display", "none", "-monitor", "none", "-serial", "stdio"]
    command += ["-semihosting", "-kernel", str(firmware)]
    started = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as emulator:
        assert emulator.stdin and emulator.stdout
        try:
            converse(emulator.stdin.fileno(), emulator.stdout.fileno(), started)
        finally:
            emulator.kill()


def main() -> None:
    run(sys.argv[1], Path(sys.argv[2]))


if __name__ == "__main__":
    main()
