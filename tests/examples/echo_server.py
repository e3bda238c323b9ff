# SPDX-License-Identifier: MIT
"""Tests the echo-server example from outside, as its clients would. Arguments: PROGRAM [FLAG...]"""

import contextlib
import os
import random
import resource
import socket
import struct
import subprocess
import sys
import threading
import time
import unittest
from collections.abc import Iterator
from pathlib import Path

from servers import PATIENCE_SECONDS, THREADS_UNDER_TSAN, connect, receive, serving, skip_if_refused

PROGRAM, *FLAGS = sys.argv[1:]


@contextlib.contextmanager
def server() -> Iterator[tuple[int, int]]:
    """Runs the server, and gives its process id and port. It must still be running at the end."""
    with serving(PROGRAM, *FLAGS) as (process, port):
        yield process.pid, port
        assert process.poll() is None


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def activity(pid: int) -> list[str]:
    """For each thread: its time on a processor, and how often it has been scheduled."""
    return [(task / "schedstat").read_text() for task in Path(f"/proc/{pid}/task").iterdir()]


class EchoServer(unittest.TestCase):
    def assert_echoes(self, port: int) -> None:
        with connect(port) as client:
            client.sendall(b"still there?")
            client.shutdown(socket.SHUT_WR)
            self.assertEqual(receive(client, 100), b"still there?")

    def assert_descriptors_return_to(self, pid: int, count: int) -> None:
        give_up = time.monotonic() + PATIENCE_SECONDS
        while descriptors(pid) != count and time.monotonic() < give_up:
            time.sleep(0.01)
        self.assertEqual(descriptors(pid), count)

    def echo_over_many(self, count: int, most_bytes: int) -> None:
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if hard < count + 100:
            self.skipTest(f"the descriptor limit is only {hard}")
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
        rng = random.Random(count)
        with server() as (pid, port), contextlib.ExitStack() as stack:
            before = descriptors(pid)
            clients = [stack.enter_context(connect(port)) for _ in range(count)]
            messages = [rng.randbytes(rng.randint(1, most_bytes)) for _ in clients]
            for client, message in zip(clients, messages):
                client.sendall(message)
            for client, message in zip(clients, messages):
                self.assertEqual(receive(client, len(message)), message)
            self.assertEqual(descriptors(pid), before + count)
            stack.close()
            self.assert_descriptors_return_to(pid, before)

    def test_every_byte_comes_back_over_1000_connections(self) -> None:
        self.echo_over_many(1000, 20000)

    def test_holds_10000_connections(self) -> None:
        if "poll" in FLAGS:
            self.skipTest("each wait of poll costs time for every connection")
        self.echo_over_many(10000, 16)

    def test_a_stream_larger_than_every_buffer_comes_back(self) -> None:
        message = random.Random(1).randbytes(16 << 20)
        with server() as (_, port), connect(port) as client:
            sender = threading.Thread(target=client.sendall, args=(message,))
            sender.start()
            self.assertTrue(receive(client, len(message)) == message)
            sender.join()

    @unittest.skipIf(THREADS_UNDER_TSAN, "TSan adds a thread that wakes ten times a second")
    def test_an_idle_server_is_never_scheduled(self) -> None:
        with server() as (pid, port), connect(port):
            self.assert_echoes(port)
            for _ in range(20):  # until it has dealt with that client's close
                before = activity(pid)
                time.sleep(0.5)
                if activity(pid) == before:
                    return
            self.fail("the server keeps running with nothing to do")

    def test_survives_resets_and_clients_that_never_read(self) -> None:
        with server() as (pid, port):
            before = descriptors(pid)
            with connect(port) as deaf:
                deaf.setblocking(False)
                with contextlib.suppress(BlockingIOError):
                    for _ in range(1000):
                        deaf.send(bytes(1 << 16))
                for size in range(200):
                    with connect(port) as rude:
                        rude.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                        rude.sendall(bytes(size * 100))
                self.assert_echoes(port)
            self.assert_descriptors_return_to(pid, before)

    def test_serves_everyone_when_descriptors_run_out(self) -> None:
        with server() as (pid, port):
            limit = descriptors(pid) + 8
            resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))
            clients = [connect(port) for _ in range(40)]
            for client in clients:
                with client:
                    client.sendall(b"queued")
                    self.assertEqual(receive(client, 6), b"queued")

    def assert_refused(self, arguments: list[str], cause: str) -> None:
        result = subprocess.run(
            [PROGRAM, *arguments], capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
        self.assertGreater(result.returncode, 0)
        self.assertEqual(result.stdout, "")
        self.assertEqual(len(result.stderr.splitlines()), 1)
        self.assertIn(cause, result.stderr)

    def test_a_bad_flag_gets_one_line(self) -> None:
        for arguments, cause in [
            (["--prot", "1"], "unknown argument '--prot'"),
            (["8080"], "unknown argument '8080'"),
            (["--port"], "--port needs a value"),
            (["--port", "65536"], "from 0 to 65535"),
            (["--port=80x"], "not '80x'"),
            (["--threads", "0"], "--threads takes a number"),
            (["--backend", "two\nlines"], "no such reactor back end"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(arguments, cause)

    def test_a_port_in_use_gets_one_line(self) -> None:
        with server() as (_, port):
            self.assert_refused(["--port", str(port)], f"127.0.0.1:{port}: address already in use")


if __name__ == "__main__":
    skip_if_refused(PROGRAM, *FLAGS)
    unittest.main(argv=sys.argv[:1])
