# SPDX-License-Identifier: MIT
"""Checks that `async-tasks` prints what a program's own dump does. Arguments: script, debuggee."""

import re
import subprocess
import sys
import tempfile

script, debuggee = sys.argv[1:]


def gdb(*commands: str) -> str:
    options = [word for command in (f"source {script}", *commands) for word in ("-ex", command)]
    quiet = ["-nx", "-batch", "-iex", "set debuginfod enabled off"]
    return subprocess.run(
        ["gdb", *quiet, *options, debuggee],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    ).stdout


def dumps(text: str, prefix: str = "") -> list[str]:
    """The dumps in some output, each of whose lines starts with the prefix."""
    found = re.findall(rf"(?m)^{prefix}\d+ tasks?;.*\n(?:{prefix}(?:task |  ).*\n)+", text)
    return [re.sub(rf"(?m)^{prefix}", "", dump) for dump in found]


def tasks(dump: str) -> list[str]:
    """Without the counters and the numbers, which a pool's own dump changes."""
    return sorted(re.split(r"task \d+: ", dump)[1:])


with tempfile.TemporaryDirectory() as folder:
    live = gdb(
        "set print frame-info location",
        "break stop_here",
        "run",
        "async-tasks",
        f"gcore {folder}/core",
        "continue",
        "async-tasks",
        "continue",
        "async-tasks",
        "async-tasks &pooled",
        "async-tasks mutex",
        "continue",
    )
    print(live)
    if "ptrace" in live or "Python is not supported" in live:
        print("Skipped: gdb cannot trace a process or run Python here")
        sys.exit(77)
    dead = gdb(f"core-file {folder}/core", "async-tasks", "async-tasks runtime")
    print(dead)

own, seen = dumps(live, "own: "), dumps(live)
assert len(own) == 3 and len(seen) == 4
assert all(re.search(r"waiter_t at \S*debuggee.c:\d+\n", dump) for dump in own)
assert all("async_close_t" in dump and "async__" not in dump for dump in own)
assert seen[:2] == own[:2] and tasks(seen[2]) == tasks(seen[3]) == tasks(own[2])
assert dumps(dead) == [own[0], own[0]]
assert "It takes an executor" in live and "exited normally" in live
