# SPDX-License-Identifier: MIT
"""Tests the tcp-proxy example from outside. Arguments: PROGRAM [FLAG...]"""

import contextlib
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections.abc import Iterator

from servers import PATIENCE_SECONDS, connect, receive, serving, skip_if_refused

COMMAND = sys.argv[1:]


@contextlib.contextmanager
def relayed(errors: int | None = None) -> Iterator[tuple["subprocess.Popen[str]", int, socket.socket, socket.socket]]:
    """Gives the proxy, its port, and the two outer ends of one connection through it."""
    with socket.create_server(("127.0.0.1", 0)) as upstream:
        upstream.settimeout(PATIENCE_SECONDS)
        to = f"127.0.0.1:{upstream.getsockname()[1]}"
        with serving(*COMMAND, "--to", to, errors=errors) as (proxy, port):
            with connect(port) as client, upstream.accept()[0] as server:
                server.settimeout(PATIENCE_SECONDS)
                yield proxy, port, client, server


def await_listening(port: int, listening: bool) -> None:
    give_up = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < give_up:
        with socket.socket() as probe:
            if (probe.connect_ex(("127.0.0.1", port)) == 0) == listening:
                return
        time.sleep(0.02)
    raise TimeoutError(f"port {port}")


class TcpProxy(unittest.TestCase):
    def test_passes_bytes_and_half_closes_both_ways(self) -> None:
        message = random.Random(1).randbytes(4 << 20)

        def send_and_half_close(end: socket.socket) -> None:
            end.sendall(message)
            end.shutdown(socket.SHUT_WR)

        with relayed() as (_, _, client, server):
            for source, destination in (client, server), (server, client):
                sender = threading.Thread(target=send_and_half_close, args=(source,))
                sender.start()
                self.assertTrue(receive(destination) == message)
                sender.join()

    def test_closes_the_client_when_the_upstream_refuses(self) -> None:
        with socket.socket() as unlistened:
            unlistened.bind(("127.0.0.1", 0))
            with serving(*COMMAND, "--to", f"127.0.0.1:{unlistened.getsockname()[1]}") as (_, port):
                for _ in range(3):
                    with connect(port) as client:
                        self.assertEqual(receive(client), b"")

    def test_sigterm_stops_accepting_and_drains_for_a_limited_time(self) -> None:
        with relayed() as (proxy, port, client, server):
            proxy.terminate()
            await_listening(port, False)
            client.sendall(b"still open")
            self.assertEqual(receive(server, 10), b"still open")
            self.assertEqual(proxy.wait(PATIENCE_SECONDS), 0)
            self.assertEqual(receive(client), b"")

    def test_sigusr1_dumps_the_tasks_and_leaves_them_running(self) -> None:
        with relayed(subprocess.PIPE) as (proxy, _, client, server):
            assert proxy.stderr
            for _ in range(2):
                client.sendall(b"ping")
                self.assertEqual(receive(server, 4), b"ping")
                proxy.send_signal(signal.SIGUSR1)
                # A task that a worker is polling shows only the server's wrapper round it.
                relay = re.compile(r"(?m)^ +relay_t at \S*proxy/proxy.c:\d+$|running\n  async__served_t$")
                dump = ""
                while not relay.search(dump):
                    self.assertTrue(line := proxy.stderr.readline())
                    dump += line

    def test_serves_everyone_when_descriptors_run_out(self) -> None:
        limited = ["sh", "-c", 'ulimit -n 40 && exec "$@"', "sh", *COMMAND]
        with socket.create_server(("127.0.0.1", 0)) as upstream, contextlib.ExitStack() as stack:
            upstream.settimeout(PATIENCE_SECONDS)
            _, port = stack.enter_context(serving(*limited, "--to", f"127.0.0.1:{upstream.getsockname()[1]}"))
            clients = [stack.enter_context(connect(port)) for _ in range(60)]
            for number, client in enumerate(clients):
                client.sendall(bytes([number]))
            for _ in clients:
                with upstream.accept()[0] as server:
                    server.settimeout(PATIENCE_SECONDS)
                    number = receive(server, 1)[0]
                    server.sendall(b"served")
                with clients[number] as client:
                    self.assertEqual(receive(client), b"served")

    def test_a_bad_destination_gets_one_line(self) -> None:
        for destination in None, "80", "host:", "host:0", "::1:80":
            flags = ["--to", destination] if destination else []
            result = subprocess.run(
                [*COMMAND, *flags], capture_output=True, text=True, timeout=PATIENCE_SECONDS
            )
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, r"\Atcp-proxy: --to .*HOST:PORT.*\n\Z")

    @unittest.skipUnless(
        shutil.which("redis-server") and shutil.which("redis-benchmark"), "Redis is not installed"
    )
    def test_redis_benchmark_gets_through_with_200_connections(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            redis_port = free.getsockname()[1]
        with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""],
            cwd=folder,
            stdout=subprocess.DEVNULL,
        ) as redis:
            try:
                await_listening(redis_port, True)
                with serving(*COMMAND, "--to", f"127.0.0.1:{redis_port}") as (_, port):
                    result = subprocess.run(
                        ["redis-benchmark", "-h", "127.0.0.1", "-p", str(port), "-q"]
                        + ["-c", "200", "-n", "10000", "INCR", "counter"],
                        capture_output=True,
                        text=True,
                        timeout=PATIENCE_SECONDS,
                    )
                    self.assertEqual((result.returncode, result.stderr), (0, ""))
                    with connect(port) as client:
                        client.sendall(b"GET counter\r\n")
                        self.assertEqual(receive(client, 11), b"$5\r\n10000\r\n")
            finally:
                redis.kill()


if __name__ == "__main__":
    skip_if_refused(*COMMAND, "--to", "127.0.0.1:1")
    unittest.main(argv=sys.argv[:1])
