# SPDX-License-Identifier: MIT
"""Starting an example server and connecting to it."""

import contextlib
import socket
import subprocess
from collections.abc import Iterator

PATIENCE_SECONDS = 60


@contextlib.contextmanager
def serving(*command: str) -> Iterator[tuple["subprocess.Popen[str]", int]]:
    """Runs a server on a free port, and gives its process and that port."""
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            announcement, port = process.stdout.readline().rsplit(":", 1)
            assert announcement == "listening on 127.0.0.1"
            yield process, int(port)
        finally:
            process.kill()


def connect(port: int) -> socket.socket:
    return socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)


def receive(client: socket.socket, size: int = -1) -> bytes:
    """Reads `size` bytes, or to the end of the stream."""
    with client.makefile("rb") as stream:
        return stream.read(size)
