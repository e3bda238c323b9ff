# SPDX-License-Identifier: MIT
"""Tests `async-demo --serve` from outside. Usage: demo_serve.py PROGRAM"""

import contextlib
import http.client
import sys
import unittest

from servers import PATIENCE_SECONDS, connect, receive, serving

PROGRAM = sys.argv.pop(1)


def get(port: int, path: str) -> tuple[int, bytes]:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE_SECONDS)) as web:
        web.request("GET", path)
        response = web.getresponse()
        return response.status, response.read()


class Serve(unittest.TestCase):
    def test_answers_an_ordinary_client(self) -> None:
        with serving(PROGRAM, "--serve") as (_, port):
            for _ in range(10):  # more than it has slots
                self.assertEqual(get(port, "/wait/1"), (200, b"Hello from libasync\n"))
            self.assertEqual(get(port, "/wait/-1")[0], 404)

    def test_gives_each_request_its_status(self) -> None:
        with serving(PROGRAM, "--serve") as (_, port):
            for request, status in [
                (b"GET / HTTP/1.0\n\n", 200),  # as typed into netcat
                (b"POST / HTTP/1.0\r\n\r\n", 501),
                (b"hello\r\n\r\n", 400),
                (b"GET / HTTP/1.0\r\nCookie: " + b"a" * 100000 + b"\r\n\r\n", 431),
            ]:
                with self.subTest(status), connect(port) as client:
                    client.sendall(request)
                    self.assertEqual(receive(client)[:12], b"HTTP/1.0 %d" % status)

    def test_refuses_stalled_requests_and_serves_those_behind_them(self) -> None:
        with serving(PROGRAM, "--serve") as (_, port):
            stalled = [connect(port) for _ in range(4)]
            with connect(port) as waiting:
                waiting.sendall(b"GET / HTTP/1.0\r\n\r\n")
                for client in stalled:
                    with client:
                        self.assertEqual(receive(client)[:12], b"HTTP/1.0 408")
                self.assertEqual(receive(waiting)[:12], b"HTTP/1.0 200")


if __name__ == "__main__":
    unittest.main()
