# SPDX-License-Identifier: MIT
"""Tests the libcurl example against a loopback server. Usage: curl_fetch.py PROGRAM BACKEND"""

import http.server
import socket
import subprocess
import sys
import threading
import unittest

from backends import skip_if_refused
from servers import PATIENCE_SECONDS

COMMAND = [sys.argv.pop(1), "--backend", sys.argv.pop(1)]
TOGETHER = 20
all_have_asked = threading.Barrier(TOGETHER)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        _, kind, size = self.path.split("/")
        if kind == "together":
            all_have_asked.wait(PATIENCE_SECONDS)
        self.send_response(404 if kind == "missing" else 200)
        self.send_header("Content-Length", str(int(size) + (kind in ("cut", "stall"))))
        self.end_headers()
        self.wfile.write(bytes(int(size)))
        if kind == "stall":
            self.rfile.read()  # until the client hangs up

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 2 * TOGETHER


class CurlFetch(unittest.TestCase):
    def setUp(self) -> None:
        server = Server(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.base = f"http://127.0.0.1:{server.server_port}"

    def fetch(self, urls: list[str], status: int, *flags: str) -> dict[str, str]:
        result = subprocess.run(
            [*COMMAND, *flags, *urls],
            env={"no_proxy": "*"},
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        self.assertEqual((result.returncode, result.stderr), (status, ""))
        return dict(line.split(": ", 1) for line in result.stdout.splitlines())

    def test_transfers_run_at_once(self) -> None:
        expected = {f"{self.base}/together/{n**5}": f"{n**5} bytes" for n in range(TOGETHER)}
        self.assertEqual(self.fetch(list(expected), 0), expected)

    def test_failures_and_a_cancellation_spare_the_rest(self) -> None:
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            expected = {
                f"{self.base}/stall/10": "timed out",
                f"{self.base}/missing/0": "HTTP response code",
                f"{self.base}/cut/10": "partial file",
                f"http://127.0.0.1:{deaf.getsockname()[1]}/": "connect to server",
                f"{self.base}/plain/1000": "1000 bytes",
            }
            lines = self.fetch(list(expected), 1, "--limit", "2000")
        for url, outcome in expected.items():
            self.assertIn(outcome, lines[url])
        self.assertEqual(list(lines)[-1], f"{self.base}/stall/10")


if __name__ == "__main__":
    skip_if_refused(*COMMAND, "no-such-scheme://")
    unittest.main()
