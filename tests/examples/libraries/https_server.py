# SPDX-License-Identifier: MIT
"""Tests the TLS example from outside. Usage: https_server.py PROGRAM BACKEND"""

import contextlib
import random
import shutil
import socket
import ssl
import string
import subprocess
import sys
import tempfile
import unittest

from backends import skip_if_refused
from servers import PATIENCE_SECONDS, connect, receive, serving

PROGRAM, BACKEND = sys.argv.pop(1), sys.argv.pop(1)
FOLDER = tempfile.TemporaryDirectory()
PEM = f"{FOLDER.name}/identity.pem"
COMMAND = [PROGRAM, PEM, "--backend", BACKEND]


def make_identity() -> None:
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [*request.split(), *names.split(), "-keyout", PEM, "-out", PEM]
    subprocess.run(command, capture_output=True, check=True)


def alphabet(size: int) -> bytes:
    return (string.ascii_lowercase.encode() * (size // 26 + 1))[:size]


def strict(port: int, version: ssl.TLSVersion = ssl.TLSVersion.TLSv1_3) -> ssl.SSLSocket:
    """A client for which an end without close-notify is an error."""
    context = ssl.create_default_context(cafile=PEM)
    context.options &= ~getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)
    context.maximum_version = version
    return context.wrap_socket(
        connect(port), server_hostname="127.0.0.1", suppress_ragged_eofs=False
    )


class HttpsServer(unittest.TestCase):
    def setUp(self) -> None:
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.process, self.port = stack.enter_context(serving(*COMMAND))

    def tearDown(self) -> None:
        self.process.terminate()
        self.assertEqual(self.process.wait(PATIENCE_SECONDS), 0)

    def assert_serves(self, version: ssl.TLSVersion = ssl.TLSVersion.TLSv1_3) -> None:
        with strict(self.port, version) as client:
            client.sendall(b"GET /3 HTTP/1.0\r\n\r\n")
            self.assertEqual(receive(client), b"HTTP/1.0 200 OK\r\nContent-Length: 3\r\n\r\nabc")

    @unittest.skipUnless(shutil.which("curl"), "curl is not installed")
    def test_curl_gets_every_byte(self) -> None:
        curl = [str(shutil.which("curl")), "-q", "-sS", "--fail", "--noproxy", "*", "--cacert", PEM]
        for size in (0, 5, 8_000_001):
            url = f"https://127.0.0.1:{self.port}/{size}"
            body = subprocess.check_output(
                [*curl, url], env={"no_proxy": "*"}, timeout=PATIENCE_SECONDS
            )
            self.assertTrue(body == alphabet(size))

    def test_a_response_ends_with_close_notify(self) -> None:
        self.assert_serves(ssl.TLSVersion.TLSv1_2)
        self.assert_serves(ssl.TLSVersion.TLSv1_3)

    def test_the_strict_client_notices_a_missing_close_notify(self) -> None:
        with serving(*COMMAND) as (process, port), strict(port, ssl.TLSVersion.TLSv1_2) as client:
            process.kill()
            self.assertRaises((ssl.SSLError, ConnectionResetError), receive, client)

    def test_a_bad_request_is_not_found(self) -> None:
        for request in (b"GET /", b"GET /-1", b"GET /1x", b"GET /99999999999", b"PUT /1", b""):
            with self.subTest(request), strict(self.port) as client:
                client.sendall(request + b" HTTP/1.0\r\n\r\n")
                self.assertEqual(receive(client)[:12], b"HTTP/1.0 404")

    def test_cancellation_sends_close_notify_and_does_not_wait_for_the_deaf(self) -> None:
        with (
            strict(self.port, ssl.TLSVersion.TLSv1_2) as idle,
            strict(self.port) as slow,
            strict(self.port) as deaf,
        ):
            for client in (deaf, slow):
                client.sendall(b"GET /999999999 HTTP/1.0\r\n\r\n")
                self.assertIn(b"200 OK", client.recv(1000))
            self.process.terminate()
            body = receive(slow)
            self.assertLess(len(body), 999999999)
            self.assertTrue(body == alphabet(len(body)))
            self.assertEqual(receive(idle), b"")
            self.assertEqual(self.process.wait(PATIENCE_SECONDS), 0)

    def test_garbage_hurts_only_its_sender(self) -> None:
        rng = random.Random(1)
        for start in (b"", b"GET / HTTP/1.0\r\n\r\n", b"\x16\x03\x01\x00\x40\x01\x00\x00\x3c"):
            for size in (0, 3, 60, 5000):
                with connect(self.port) as client, contextlib.suppress(OSError):
                    client.sendall(start + rng.randbytes(size))
                    client.shutdown(socket.SHUT_WR)
                    receive(client)
        with connect(self.port):  # and nor does silence
            self.assert_serves()


if __name__ == "__main__":
    if not shutil.which("openssl"):
        print("the openssl program, which makes the certificate, is not installed")
        sys.exit(77)
    with FOLDER, socket.create_server(("127.0.0.1", 0)) as taken:
        make_identity()
        skip_if_refused(*COMMAND, "--port", str(taken.getsockname()[1]))
        unittest.main()
