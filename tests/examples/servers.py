# SPDX-License-Identifier: MIT
"""Starting an example server and connecting to it."""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Iterator

PATIENCE_SECONDS = 60
THREADS_UNDER_TSAN = os.environ.get("THREADS_UNDER_TSAN") == "true"


@contextlib.contextmanager
def serving(
    *command: str, errors: int | None = None
) -> Iterator[tuple["subprocess.Popen[str]", int]]:
    """Runs a server on a free port, and gives its process and that port."""
    with subprocess.Popen(
        [*command, "--port", "0"], stdout=subprocess.PIPE, stderr=errors, text=True
    ) as process:
        try:
            assert process.stdout
            announcement, port = process.stdout.readline().rsplit(":", 1)
            assert announcement == "listening on 127.0.0.1"
            yield process, int(port)
        finally:
            process.kill()


def skip_if_refused(*command: str) -> None:
    """Exits with Meson's code for a skip if the system forbids the server's back end."""
    with subprocess.Popen(
        [*command, "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        process.stdout.readline()
        process.kill()
        skip_if_refused_by(process.communicate()[1])


def skip_if_refused_by(complaint: str) -> None:
    """The same, given what an example wrote to its standard error."""
    if complaint.endswith(("permission denied\n", "not supported\n")):
        print(complaint)
        sys.exit(77)


def connect(port: int) -> socket.socket:
    return socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)


def receive(client: socket.socket, size: int = -1) -> bytes:
    """Reads `size` bytes, or to the end of the stream."""
    with client.makefile("rb") as stream:
        return stream.read(size)
