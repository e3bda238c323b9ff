# SPDX-License-Identifier: MIT
"""tls-cat against `openssl s_server`, and against servers that end badly."""

import contextlib
import random
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path

from servers import PATIENCE_SECONDS

TLS_CAT = str(Path(sys.argv[1]).resolve())
FOLDER = Path()
VERSIONS = ["-tls1_2", "-tls1_3"]
NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]


def openssl(*words: str) -> None:
    subprocess.run(["openssl", *words], cwd=FOLDER, check=True, capture_output=True)


def issue(name: str, subject: str, days: str) -> None:
    openssl("req", *NEW_KEY, "-keyout", f"{name}.key", "-out", "request", "-subj", "/CN=server")
    (FOLDER / "names").write_text(f"subjectAltName={subject}\n")
    authority = ["-CA", "ca.pem", "-CAkey", "ca.key", "-extfile", "names"]
    openssl("x509", "-req", "-in", "request", *authority, "-days", days, "-out", f"{name}.pem")


def setUpModule() -> None:
    global FOLDER
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    FOLDER = Path(folder.name)
    for name in ["ca", "stranger"]:
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        openssl("req", "-x509", *NEW_KEY, *files, "-subj", f"/CN={name}")
    issue("good", "IP:127.0.0.1", "2")
    issue("misnamed", "DNS:other.test", "2")
    issue("expired", "IP:127.0.0.1", "0")


@contextlib.contextmanager
def s_server(name: str, *flags: str) -> Iterator[str]:
    command = ["openssl", "s_server", "-accept", "127.0.0.1:0", "-naccept", "1", *flags]
    with subprocess.Popen(
        [*command, "-cert", f"{name}.pem", "-key", f"{name}.key"],
        cwd=FOLDER,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        try:
            assert server.stdout
            yield next(line for line in server.stdout if line.startswith("ACCEPT")).split()[1]
        finally:
            server.kill()


@contextlib.contextmanager
def scripted(script: Callable[[socket.socket], None]) -> Iterator[str]:
    """Runs `script` on the plain socket of one connection."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        thread = threading.Thread(target=lambda: script(listener.accept()[0]))
        thread.start()
        try:
            yield f"127.0.0.1:{listener.getsockname()[1]}"
        finally:
            thread.join()


def secured(connection: socket.socket) -> ssl.SSLSocket:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(FOLDER / "good.pem", FOLDER / "good.key")
    return context.wrap_socket(connection, server_side=True, suppress_ragged_eofs=False)


def cat(*words: str, data: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [TLS_CAT, *words], cwd=FOLDER, input=data, capture_output=True, timeout=PATIENCE_SECONDS
    )


class Test(unittest.TestCase):
    def complaint(self, result: subprocess.CompletedProcess[bytes]) -> str:
        self.assertNotEqual(result.returncode, 0)
        (line,) = result.stderr.decode().splitlines()
        return line

    def test_lines_go_both_ways(self) -> None:
        for version in VERSIONS:
            with self.subTest(version), s_server("good", version, "-rev") as address:
                result = cat("--ca", "ca.pem", address, data=b"one\ntwo\n")
                self.assertEqual((result.returncode, result.stderr), (0, b""))
                self.assertEqual(result.stdout, b"eno\nowt\n")

    def test_it_reads_on_after_the_end_of_its_input(self) -> None:
        content = random.Random(1).randbytes(3 << 20)
        (FOLDER / "big").write_bytes(content)
        for version in VERSIONS:
            with self.subTest(version), s_server("good", version, "-WWW") as address:
                result = cat(address, "--ca", "ca.pem", data=b"GET /big HTTP/1.0\r\n\r\n")
                self.assertEqual((result.returncode, result.stderr), (0, b""))
                self.assertTrue(result.stdout.endswith(b"\r\n\r\n" + content))

    def test_it_ends_with_the_server_though_its_input_is_open(self) -> None:
        def greet(connection: socket.socket) -> None:
            with secured(connection) as client:
                client.sendall(b"bye\n")
                client.unwrap()

        with scripted(greet) as address, subprocess.Popen(
            [TLS_CAT, "--ca", FOLDER / "ca.pem", address],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            self.assertEqual(process.wait(PATIENCE_SECONDS), 0)
            assert process.stdout
            self.assertEqual(process.stdout.read(), b"bye\n")

    def test_each_refusal_gives_its_reason(self) -> None:
        refusals: list[tuple[str, str, list[str]]] = [
            ("another name", "misnamed", []),
            ("expired", "expired", []),
            ("issuer", "stranger", []),
            ("is required", "good", ["-Verify", "1"]),
        ]
        for version in VERSIONS:
            for reason, name, flags in refusals:
                with self.subTest((version, name)), s_server(name, version, *flags) as address:
                    result = cat("--ca", "ca.pem", address, data=b"secret\n")
                    self.assertIn(reason, self.complaint(result))

    def test_a_failure_with_no_code_of_its_own_is_explained(self) -> None:
        def refuse(connection: socket.socket) -> None:
            with connection:
                connection.recv(4096)
                connection.sendall(bytes([21, 3, 3, 0, 2, 2, 70]))  # a fatal alert

        with scripted(refuse) as address:
            self.assertIn("protocol version", self.complaint(cat(address)))

    def test_it_verifies_without_being_asked(self) -> None:
        with s_server("good") as address:
            self.assertIn("issuer", self.complaint(cat(address)))

    def test_a_cut_connection_is_a_failure(self) -> None:
        def cut(connection: socket.socket) -> None:
            with secured(connection) as client:
                self.assertEqual(client.recv(1), b"")
                client.sendall(b"half")

        with scripted(cut) as address:
            result = cat("--ca", "ca.pem", address)
        self.assertEqual(result.stdout, b"half")
        self.assertIn(address, self.complaint(result))

    def test_a_plain_server_is_named_as_such(self) -> None:
        def answer(connection: socket.socket) -> None:
            with connection:
                connection.recv(4096)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        with scripted(answer) as address:
            self.assertIn("TLS", self.complaint(cat(address)))

    def test_bad_arguments(self) -> None:
        for reason, words in [
            ("HOST:PORT is required", list[str]()),
            ("not '127.0.0.1'", ["127.0.0.1"]),
            ("unknown argument 'more'", ["127.0.0.1:1", "more"]),
            ("absent.pem", ["--ca", "absent.pem", "127.0.0.1:1"]),
        ]:
            with self.subTest(reason):
                self.assertIn(reason, self.complaint(cat(*words)))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
