# SPDX-License-Identifier: MIT
"""Running other programs, and telling the user what is going on."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-bench"
TIME_LIMIT_S = 600


class BenchError(Exception):
    """A failure whose message is meant for the user."""


def say(message: str) -> None:
    """Reports progress on standard error, which leaves standard output to the results."""
    print(message, file=sys.stderr, flush=True)


def output_of(*command: str | Path, variables: Mapping[str, str] | None = None) -> str:
    """Runs a command and returns what it printed. A failure's message includes its output."""
    shown = shlex.join(map(str, command))
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(variables or {})},
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_S,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(f"cannot run {shown}: {error}") from error
    if done.returncode != 0:
        output = (done.stdout + done.stderr).strip()
        raise BenchError(f"{shown} ended with status {done.returncode}:\n{output}")
    return done.stdout


def offer_packages(*packages: str) -> None:
    """Installs missing Debian packages if it can. If not, the tools may be there all the same."""
    script = 'source "$0" && need_packages "$@"'
    command = ["bash", "-c", script, str(ROOT / "tools/packages.sh"), *packages]
    subprocess.run(command, stdout=sys.stderr, check=False)
