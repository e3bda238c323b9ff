# SPDX-License-Identifier: MIT
"""file_server.py tls|plain PROGRAM [FLAG...]: the first word says how the program was built."""

import contextlib
import filecmp
import http.client
import os
import random
import re
import select
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections.abc import Iterator
from pathlib import Path

from servers import PATIENCE_SECONDS, connect, receive, serving, skip_if_refused

HAS_TLS = sys.argv[1] == "tls"
FOLDER = tempfile.TemporaryDirectory()
TOP = Path(FOLDER.name)
ROOT = TOP / "root"
CERT, KEY = str(TOP / "cert.pem"), str(TOP / "key.pem")
COMMAND = [*sys.argv[2:], "--root", str(ROOT)]
IDENTITY = ["--cert", CERT, "--key", KEY]
BIG_SIZE = 100_000_000
DOWNLOAD_SIZE = 12_000_000  # more than sockets hold, yet quick in the slowest build

needs_tls = unittest.skipUnless(HAS_TLS and shutil.which("openssl"), "no libasync-tls or openssl")


def make_site() -> None:
    for name in ("sub/deep", "empty", "../root-private"):
        (ROOT / name).mkdir(parents=True)
    odd = ["b c+é%.CSS", "x\r\nEvil: 1"]
    for name in ("index.html", "a.txt", "sub/index.html", "sub/c.png", *odd):
        (ROOT / name).write_bytes(name.encode())
    for name in ("secret", "index.html", "root-private/secret"):
        (TOP / name).write_bytes(b"secret")
    (ROOT / "nothing").touch()
    os.mkfifo(ROOT / "fifo")
    for name, target in {
        "inside.txt": "sub/deep/../../a.txt",
        "down": "sub/deep",
        "sub/deep/back.txt": "../../inside.txt",
        "relative": "../secret",
        "absolute": str(TOP / "secret"),
        "up": "..",
        "sub/top": str(TOP),
        "sub/deep/index.html": "../../../secret",
        "device": "/dev/zero",
        "loop": "loop",
        "dangling": "missing",
    }.items():
        (ROOT / name).symlink_to(target)
    block = random.Random(1).randbytes(1_000_003)
    with open(ROOT / "big", "wb") as big:
        big.writelines([block] * 100)
        big.truncate(BIG_SIZE)
    (ROOT / "download").write_bytes(bytes(DOWNLOAD_SIZE))
    if shutil.which("openssl"):
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"
        names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        command = [*request.split(), *names.split(), "-keyout", KEY, "-out", CERT]
        subprocess.run(command, capture_output=True, check=True)


def get(target: str, *headers: str, method: str = "GET") -> bytes:
    return "\r\n".join([f"{method} {target} HTTP/1.1", "Host: test", *headers, "", ""]).encode()


def statuses(replies: bytes) -> list[int]:
    return [int(status) for status in re.findall(rb"HTTP/1\.1 (\d+) ", replies)]


def ask(client: socket.socket, target: str) -> tuple[int, bytes, http.client.HTTPMessage]:
    client.sendall(get(target))
    with http.client.HTTPResponse(client) as response:
        response.begin()
        return response.status, response.read(), response.headers


@contextlib.contextmanager
def file_server(*flags: str) -> Iterator[tuple["subprocess.Popen[str]", int]]:
    """It must then exit cleanly, which is also when a sanitizer looks for leaks."""
    with serving(*COMMAND, *flags) as (process, port):
        yield process, port
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 0


class Http(unittest.TestCase):
    scheme = "http"
    flags = ["--timeout", str(PATIENCE_SECONDS)]
    port: int

    @classmethod
    def setUpClass(cls) -> None:
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.port = stack.enter_context(file_server(*cls.flags))[1]

    def connect(self, port: int = 0) -> socket.socket:
        client = connect(port or self.port)
        if self.scheme == "http":
            return client
        context = ssl.create_default_context(cafile=CERT)
        context.options &= ~getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)
        return context.wrap_socket(client, server_hostname="127.0.0.1", suppress_ragged_eofs=False)

    def exchange(self, *parts: bytes) -> bytes:
        with self.connect() as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for part in parts:
                client.sendall(part)
            return receive(client)

    def test_files_on_one_connection(self) -> None:
        with self.connect() as client:
            for target, body, kind in [
                ("/a.txt", "a.txt", "text/plain"),
                ("/a.txt?x=/../%zz.png", "a.txt", "text/plain"),
                ("HTTP://test:80/a.txt", "a.txt", "text/plain"),
                ("//sub/./deep/..//c.png", "sub/c.png", "image/png"),
                ("/b%20c+%c3%A9%25.CSS", "b c+é%.CSS", "text/css"),
                ("/", "index.html", "text/html"),
                ("/sub", "sub/index.html", "text/html"),
                ("/sub/?q", "sub/index.html", "text/html"),
                ("/inside.txt", "a.txt", "text/plain"),
                ("/down/back.txt", "a.txt", "text/plain"),
                ("/nothing", "", "application/octet-stream"),
                ("/x%0d%0aEvil:%201", "x\r\nEvil: 1", "application/octet-stream"),
            ]:
                status, got, headers = ask(client, target)
                self.assertEqual((status, got), (200, body.encode()), target)
                self.assertEqual(headers.get_content_type(), kind, target)
                self.assertEqual(" ".join(headers), "Date Content-Type Content-Length Connection")

    def test_what_is_missing_or_outside(self) -> None:
        missing = ["/missing", "/a.txt/", "/empty/", "/dangling", "/fifo/x", "/" + "n" * 1500]
        missing += [f"/{TOP}/secret", "/%252e%252e/secret", "/..%5csecret"]
        outside = ["/..", "/../secret", "/%2e%2E/secret", "/..%2fsecret", "/sub/../../secret"]
        outside += ["/../root-private/secret", "/down/../../../secret", "http://test/../secret"]
        outside += ["/relative", "/absolute", "/up", "/up/secret", "/sub/top/secret", "/sub/deep/"]
        with self.connect() as client:
            for target in missing:
                self.assertEqual(ask(client, target)[:2], (404, b"Not Found\n"), target)
            for target in [*outside, "/fifo", "/device", "/loop"]:
                self.assertEqual(ask(client, target)[:2], (403, b"Forbidden\n"), target)

    def test_links_and_a_fifo_swapped_in_a_race(self) -> None:
        folder, aside, spare = (ROOT / f"{self.scheme}{n}" for n in range(3))
        folder.mkdir()
        done = threading.Event()

        def swap() -> None:
            while not done.is_set():
                for step in range(4):
                    if step == 0:
                        spare.symlink_to("../../secret")
                    elif step == 2:
                        os.mkfifo(spare)
                    else:
                        os.link(ROOT / "a.txt", spare)
                    spare.replace(folder / "secret")
                folder.rename(aside)
                folder.symlink_to("..")
                folder.unlink()
                aside.rename(folder)

        swapper = threading.Thread(target=swap)
        swapper.start()
        try:
            request = get(f"/{folder.name}/secret")
            replies = self.exchange(request * 900 + get("/a.txt", "Connection: close"))
        finally:
            done.set()
            swapper.join()
        self.assertEqual(len(statuses(replies)), 901)
        self.assertLessEqual(set(statuses(replies)), {200, 403, 404})
        self.assertEqual(statuses(replies).count(200), replies.count(b"\r\n\r\na.txt"))

    def test_pipelining_however_it_is_split(self) -> None:
        requests = get("/big", method="HEAD") + get("/missing", method="HEAD")
        requests += get("/a.txt", "Content-Length: 4") + b"GET "
        requests += get("/", "Transfer-Encoding: chunked") + b"1\r\nx\r\n0\r\n\r\n\r\n"
        requests += get("/a.txt", "Connection: upgrade", "Upgrade: h2c")
        requests += b"GET /a.txt HTTP/1.0\r\nConnection: keep-alive\r\n\r\nGET / HTTP/1.0\r\n\r\n"
        for parts in ([requests + get("/unanswered")], [bytes([byte]) for byte in requests]):
            replies = self.exchange(*parts)
            self.assertEqual(statuses(replies), [200, 404, 200, 200, 200, 200, 200])
            self.assertIn(b"Content-Length: %d\r\n" % BIG_SIZE, replies)
            bodies = re.split(rb"(?s)HTTP/1\.1 .*?\r\n\r\n", replies)[1:]
            self.assertEqual(b",".join(bodies), b",,a.txt,index.html,a.txt,a.txt,index.html")

    def test_refusals_end_the_connection(self) -> None:
        for status, request in [
            (400, b"\x00rubbish"),
            (400, b"GET / HTTP/1.1\r\n\r\n"),
            (400, get("/", "HOST: again")),
            (400, get("/", "Content-Length: 1", "Transfer-Encoding: chunked")),
            *[(400, get(t)) for t in ("/a.txt%00.png", "/a\0", "/%", "/%4", "/%+1", "*", "../x")],
            (405, get("/a.txt", method="DELETE")),
            (413, get("/", "Content-Length: 99999999999")),
            (413, get("/", "Transfer-Encoding: chunked") + b"1\r\nx\r\n" * 4000),
            (414, get("/" + "x" * 2047)),
            (414, get("/" + "x" * 20000)),
            (431, get("/", *["Filler: x"] * 20000)),
            (505, b"GET / HTTP/2.0\r\n\r\n"),
        ]:
            reply = self.exchange(request + get("/"))
            self.assertEqual(statuses(reply), [status], request[:80])
            self.assertEqual(b"\r\nAllow: GET, HEAD\r\n" in reply, status == 405)

    def test_unread_input_does_not_cut_a_response_short(self) -> None:
        """The small window keeps most of the response with the server when it closes."""
        (ROOT / "medium").write_bytes(bytes(1_000_000))
        with self.connect() as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
            client.sendall(get("/medium", "Connection: close") + b"x" * 60_000)
            time.sleep(0.1)
            self.assertEqual(receive(client).count(0), 1_000_000)

    def test_small_files_do_not_wait_for_an_acknowledgement(self) -> None:
        """That would add 40 ms to every request but the first few. Load cannot slow them all."""
        times = []
        with self.connect() as client:
            for _ in range(100):
                start = time.monotonic()
                ask(client, "/a.txt")
                times.append(time.monotonic() - start)
        self.assertLess(min(times[30:]), 0.035)

    @unittest.skipUnless(shutil.which("curl"), "curl is not installed")
    def test_curl_fetches_100_mb(self) -> None:
        copy = TOP / "copy"
        command = ["curl", "-qsSf", "--noproxy", "*", "--cacert", CERT, "-o", str(copy)]
        url = f"{self.scheme}://127.0.0.1:{self.port}/big"
        subprocess.run([*command, url], check=True, timeout=PATIENCE_SECONDS)
        self.assertTrue(filecmp.cmp(copy, ROOT / "big", shallow=False))
        copy.unlink()

    @unittest.skipUnless(shutil.which("wrk"), "wrk is not installed")
    def test_wrk_beside_silence_and_rubbish(self) -> None:
        url = f"{self.scheme}://127.0.0.1:{self.port}/a.txt"
        command = ["wrk", "-t1", "-c8", "-d1s", f"--timeout={PATIENCE_SECONDS}s", url]
        rubbish = random.Random(2)
        silent = connect(self.port)
        with silent, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            for _ in range(50):
                with connect(self.port) as client:
                    client.sendall(b"\x01" + rubbish.randbytes(1000))
                    self.assertEqual(statuses(receive(client)), [400] * (self.scheme == "http"))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    wrk.wait(0.02)
            report = wrk.communicate(timeout=PATIENCE_SECONDS)[0]
        self.assertEqual(wrk.returncode, 0)
        self.assertRegex(report, r" [1-9]\d* requests in")
        self.assertNotRegex(report, "Socket errors|Non-2xx")

    def test_a_stop_ends_the_idle_and_finishes_a_download(self) -> None:
        with serving(*COMMAND, *self.flags) as (process, port), connect(port) as silent:
            with self.connect(port) as idle, self.connect(port) as busy:
                self.assertEqual(ask(idle, "/")[0], 200)
                busy.sendall(get("/download"))
                with http.client.HTTPResponse(busy) as response:
                    response.begin()
                    process.terminate()
                    self.assertEqual((receive(idle), receive(silent)), (b"", b""))
                    self.assertEqual(len(response.read()), DOWNLOAD_SIZE)
                self.assertEqual(receive(busy), b"")
            silent.close()
            self.assertEqual(process.wait(PATIENCE_SECONDS), 0)


@needs_tls
class Https(Http):
    scheme = "https"
    flags = [*Http.flags, *IDENTITY]


class Stalls(unittest.TestCase):
    @contextlib.contextmanager
    def client(self, first: bytes, *flags: str) -> Iterator[socket.socket]:
        """The server is paused until `first` is there, so that its short timeout is no race."""
        with file_server("--timeout", "0.1", *flags) as (process, port):
            process.send_signal(signal.SIGSTOP)
            with connect(port) as client:
                client.sendall(first)
                process.send_signal(signal.SIGCONT)
                yield client

    def drip(self, client: socket.socket) -> None:
        for _ in range(1000):
            if select.select([client], [], [], 0.02)[0]:
                return
            client.sendall(b"x")
        self.fail("the server is still listening")

    def test_silence(self) -> None:
        with self.client(b"") as client:
            self.assertEqual(receive(client), b"")

    def test_a_drip(self) -> None:
        for first in (b"GET /", get("/", "Content-Length: 5000")):
            with self.client(first) as client:
                self.drip(client)
                self.assertEqual(statuses(receive(client)), [408])

    def test_a_client_that_does_not_read(self) -> None:
        """The requests that the server has not read turn its close into a reset."""
        with self.client(get("/big") * 600) as client:
            poller = select.poll()
            poller.register(client, select.POLLHUP)
            self.assertTrue(poller.poll(PATIENCE_SECONDS * 1000))

    @needs_tls
    def test_a_silent_or_dripped_handshake(self) -> None:
        with self.client(b"", *IDENTITY) as client:
            self.assertEqual(receive(client), b"")
        with self.client(b"\x16\x03\x01\x10\x00", *IDENTITY) as client:
            self.drip(client)


class CommandLine(unittest.TestCase):
    def test_complaints(self) -> None:
        no_certificate = "cannot use .*missing as .+" if HAS_TLS else "--cert needs libasync-tls.*"
        for flags, complaint in [
            (sys.argv[2:], "--root DIR is required"),
            ([*COMMAND, "--root", str(ROOT / "a.txt")], "cannot serve .*a.txt: Not a directory"),
            ([*COMMAND, "--key", KEY], "--key needs --cert"),
            ([*COMMAND, "--cert", str(TOP / "missing")], no_certificate),
        ]:
            result = subprocess.run(flags, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
            self.assertGreater(result.returncode, 0)
            self.assertRegex(result.stderr, rf"\Afile-server: {complaint}\n\Z")


if __name__ == "__main__":
    with FOLDER:
        make_site()
        skip_if_refused(*COMMAND)
        unittest.main(argv=sys.argv[:1])
