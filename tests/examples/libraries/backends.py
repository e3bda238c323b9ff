# SPDX-License-Identifier: MIT
"""Passing over a back end that is built in, but that this system refuses."""

import subprocess
import sys

from servers import PATIENCE_SECONDS


def skip_if_refused(*command: str) -> None:
    """`command` opens the back end and then fails for a reason of its own."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    if "cannot use back end" in result.stderr and "io_uring" in command:
        print(result.stderr, end="")
        sys.exit(77)
