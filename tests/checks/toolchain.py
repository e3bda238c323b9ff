# SPDX-License-Identifier: MIT
"""What the checks share: the tools that Meson names in the environment, and reporting."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

CC = shlex.split(os.environ.get("CC", "cc"))
NM = os.environ.get("NM", "nm")
PKG_CONFIG = os.environ.get("PKG_CONFIG", "pkg-config")
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]


def output_of(*command: str | Path, stdin: str = "") -> str:
    """The output of a command that has no reason to fail."""
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def failure_of(*command: str | Path, timeout_s: int = 100, cwd: str | None = None) -> str | None:
    """What went wrong with a command, or None if it succeeded."""
    try:
        result = subprocess.run(
            command,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=timeout_s,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"still running after {timeout_s} s"
    return f"exit status {result.returncode}\n{result.stdout}" if result.returncode else None


def flags_of(package: str, *options: str) -> list[str]:
    return shlex.split(output_of(PKG_CONFIG, *options, package))


def includes_of(source: str) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*[<"](.+?)[>"]', source, re.MULTILINE)


def headers_in(folder: Path) -> list[str]:
    """The headers under an include folder, named as #include names them.

    Those of one form are left out: each is a part of another, which picks it by the target.
    """
    forms = {"hosted", "bare", "fast", "small"}
    paths = (path for path in folder.rglob("*.h") if path.parent.name not in forms)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def finish(problems: Iterable[str]) -> NoReturn:
    """Prints the problems, and exits with failure if there are any."""
    report = "\n".join(problems)
    sys.exit(report or 0)
