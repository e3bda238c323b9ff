# SPDX-License-Identifier: MIT
"""Running other programs, and telling the user what is going on."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-bench"
TIME_LIMIT_S = 600


class BenchError(Exception):
    """A failure whose message is meant for the user."""


def say(message: str) -> None:
    """Reports progress on standard error, which leaves standard output to the results."""
    print(message, file=sys.stderr, flush=True)


def output_of(*command: str | Path) -> str:
    """Runs a command and returns what it printed. A failure's message includes its output."""
    shown = shlex.join(map(str, command))
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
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


def figures_in(output: str) -> list[float]:
    """The numbers that a program printed."""
    return [float(word) for word in output.split()]


def on_core(index: int) -> tuple[str, ...]:
    """Starts a command that stays on one core: 0 for what is measured, and 1 for its load."""
    cores = sorted(os.sched_getaffinity(0), reverse=True)
    return ("taskset", "--cpu-list", str(cores[index % len(cores)]))


@contextmanager
def slices_of(*command: str | Path) -> Iterator[Callable[[], list[float]]]:
    """Keeps a program that prints a line of figures at once, and again for each line it reads.

    The first line is its warm-up. It must end, with status 0, when its input does.
    """
    shown = shlex.join(map(str, command))
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as process:
        assert process.stdin and process.stdout
        requests: IO[bytes] = process.stdin
        answers: IO[bytes] = process.stdout

        def answer() -> list[float]:
            if line := answers.readline():
                return figures_in(line.decode())
            raise BenchError(f"{shown} ended with status {process.wait()}")

        def ask() -> list[float]:
            requests.write(b"\n")
            return answer()

        try:
            answer()
            yield ask
            requests.close()
            if process.wait(TIME_LIMIT_S) != 0:
                raise BenchError(f"{shown} ended with status {process.returncode}")
        except subprocess.TimeoutExpired as error:
            raise BenchError(f"{shown} did not end") from error
        finally:
            process.kill()


@cache
def offer_packages(*packages: str) -> None:
    """Installs missing Debian packages if it can. If not, the tools may be there all the same."""
    script = 'source "$0" && need_packages "$@"'
    command = ["bash", "-c", script, str(ROOT / "tools/packages.sh"), *packages]
    subprocess.run(command, stdout=sys.stderr, check=False)
