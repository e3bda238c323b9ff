# SPDX-License-Identifier: MIT
"""Builds and runs the README's server by its own commands, but for the port. Argument: the page."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PATIENCE_S = 30


def connect(port: int) -> socket.socket:
    deadline = time.monotonic() + PATIENCE_S
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def check_echo(port: int) -> None:
    # The later client is answered first, while the earlier one is still connected.
    with connect(port) as first, connect(port) as second:
        for client, message in (second, b"two\n"), (first, b"one\n" * 2000):
            client.sendall(message)
            client.shutdown(socket.SHUT_WR)
            with client.makefile("rb") as reply:
                assert reply.read() == message


def main() -> None:
    page = Path(sys.argv[1]).read_text("utf-8")
    [code] = re.findall(r"(?ms)^```c\n(.*?)^```$", page)
    [(build, run)] = re.findall(r"(?m)^(cc .*)\n(\./.*)$", page)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "echo.c").write_text(code, "utf-8")
        subprocess.run(["bash", "-c", build], cwd=scratch, check=True)
        command = "exec " + run.replace("7000", str(port))
        with subprocess.Popen(["bash", "-c", command], cwd=scratch) as server:
            try:
                check_echo(port)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
