# SPDX-License-Identifier: MIT
"""Counts that load does not disturb: user instructions by callgrind, and system calls by strace."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from .commands import offer_packages

Run = Callable[[int, tuple[str, ...]], object]
"""Does that many operations, with the measured program under that tool."""


def total_of(run: Run, count: int, tool: tuple[str, ...], pattern: str) -> int:
    """The count for a whole run. The tool's last word is completed by the name of its record."""
    offer_packages(tool[0])
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "record"
        run(count, (*tool[:-1], f"{tool[-1]}{record}"))
        return int(re.findall(pattern, record.read_text("utf-8"), re.MULTILINE)[0])


def instructions_each(run: Run, count: int) -> float:
    """From two sizes of run, so that start-up cancels out. Callgrind cannot follow io_uring."""
    tool = ("valgrind", "--tool=callgrind", "--callgrind-out-file=")
    short, long = (total_of(run, size, tool, r"^summary: (\d+)") for size in (count, 2 * count))
    return (long - short) / count


def calls_each(run: Run, count: int) -> float:
    """Start-up varies too much to cancel out, so it is included."""
    tool = ("strace", "-fcU", "calls,name", "--output=")
    return total_of(run, count, tool, r"(\d+) total$") / count
