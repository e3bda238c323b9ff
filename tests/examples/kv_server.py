# SPDX-License-Identifier: MIT
"""Tests the kv-server example from outside, as its clients would. Arguments: PROGRAM [FLAG...]"""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from servers import PATIENCE_SECONDS, connect, serving, skip_if_refused

PROGRAM, *FLAGS = sys.argv[1:]
Reply = str | int | None | list["Reply"]
WRONG_TYPE = "-WRONGTYPE Operation against a key holding the wrong kind of value"
NOT_INTEGER = "-ERR value is not an integer or out of range"


def encode(line: str) -> bytes:
    words = line.split()
    return (f"*{len(words)}\r\n" + "".join(f"${len(w)}\r\n{w}\r\n" for w in words)).encode()


class Client:
    def __init__(self, port: int) -> None:
        self.socket = connect(port)
        self.input = self.socket.makefile("rb")

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def send(self, *lines: str) -> None:
        self.socket.sendall(b"".join(map(encode, lines)))

    def read(self) -> Reply:
        line = self.input.readline().decode()
        if not line.endswith("\r\n"):
            raise EOFError
        if line[0] in "+-":
            return line[:-2]
        number = int(line[1:])
        if line[0] == ":":
            return number
        if number < 0:
            return None
        if line[0] == "$":
            return self.input.read(number + 2)[:-2].decode()
        return [self.read() for _ in range(number)]

    def ask(self, line: str) -> Reply:
        self.send(line)
        return self.read()


class KvServer(unittest.TestCase):
    def setUp(self) -> None:
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.config, self.log = folder / "config", folder / "log"
        self.command = [PROGRAM, *FLAGS, "--config", str(self.config), "--log", str(self.log)]

    def start(self, config: str = "1000000 1\n") -> Client:
        self.config.write_text(config)
        self.server, self.port = self.stack.enter_context(
            serving(*self.command, errors=subprocess.PIPE)
        )
        self.assertIn("loaded: limit", self.message())
        return self.client()

    def message(self) -> str:
        assert self.server.stderr
        return str(self.server.stderr.readline())

    def client(self) -> Client:
        return self.stack.enter_context(contextlib.closing(Client(self.port)))

    def stop(self) -> None:
        self.server.terminate()
        self.assertEqual(self.server.wait(PATIENCE_SECONDS), 0)

    def expect(self, client: Client, *steps: tuple[str, Reply]) -> None:
        client.send(*(line for line, _ in steps))
        for line, reply in steps:
            self.assertEqual(client.read(), reply, line)

    def blocked(self, line: str) -> Client:
        """The server sends the PONG on its way into the wait."""
        client = self.client()
        client.send("PING", line)
        self.assertEqual(client.read(), "+PONG")
        with contextlib.closing(self.client()) as other:
            self.assertEqual(other.ask("PING"), "+PONG")
        return client

    def subscriber(self, channel: str) -> Client:
        client = self.client()
        self.assertEqual(client.ask(f"SUBSCRIBE {channel}"), ["subscribe", channel, 1])
        return client

    def tool(self, name: str, *arguments: str) -> list[str]:
        if not shutil.which(name):
            self.skipTest(f"{name} is not installed")
        return [name, "-h", "127.0.0.1", "-p", str(self.port), *arguments]

    def output(self, name: str, *arguments: str) -> str:
        command = self.tool(name, *arguments)
        return subprocess.check_output(
            command, stderr=subprocess.STDOUT, text=True, timeout=PATIENCE_SECONDS
        )

    def refusal(self) -> str:
        result = subprocess.run(
            [*self.command, "--port", "0"], capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def test_commands(self) -> None:
        self.expect(
            self.start(),
            ("ping", "+PONG"),
            ("ECHO hi", "hi"),
            ("GET a", None),
            ("SET a 41", "+OK"),
            ("INCR a", 42),
            ("TTL a", -1),
            ("EXPIRE a x", NOT_INTEGER),
            ("EXPIRE a 9223372036854775807", "-ERR invalid expire time"),
            ("EXPIRE a 0", 1),
            ("GET a", None),
            ("EXPIRE a 5", 0),
            ("SET a 007", "+OK"),
            ("INCR a", NOT_INTEGER),
            ("SET a 9223372036854775807", "+OK"),
            ("INCR a", "-ERR increment or decrement would overflow"),
            ("SET a -9223372036854775808", "+OK"),
            ("INCR a", -9223372036854775807),
            ("SET a b c", "-ERR syntax error"),
            ("RPUSH a x", WRONG_TYPE),
            ("BLPOP a 0", WRONG_TYPE),
            ("RPUSH l x y z", 3),
            ("GET l", WRONG_TYPE),
            ("INCR l", WRONG_TYPE),
            ("LPOP l", "x"),
            ("BLPOP none l 0", ["l", "y"]),
            ("LLEN l", 1),
            ("BLPOP none 0.01", None),
            ("BLPOP l -1", "-ERR timeout is negative"),
            ("BLPOP l nan", "-ERR timeout is not a float or out of range"),
            ("DEL a l none", 2),
            ("GET", "-ERR wrong number of arguments for 'GET' command"),
            ("FLY", "-ERR unknown command 'FLY'"),
            ("PUBLISH c m", 0),
            ("SUBSCRIBE c", ["subscribe", "c", 1]),
            ("SUBSCRIBE d", ["subscribe", "d", 2]),
            ("GET a", "-ERR Can't execute 'GET' while subscribed"),
            ("UNSUBSCRIBE c", ["unsubscribe", "c", 1]),
            ("UNSUBSCRIBE", ["unsubscribe", "d", 0]),
            ("QUIT", "+OK"),
        )

    def test_redis_cli(self) -> None:
        client = self.start()
        for line, printed in [
            ("SET a 1", "OK"),
            ("INCR a", "2"),
            ("EXPIRE a 100", "1"),
            ("GET a", "2"),
            ("RPUSH l x", "1"),
            ("BLPOP l 0.5", "l\nx"),
            ("BLPOP l 0.01", ""),
        ]:
            self.assertEqual(self.output("redis-cli", *line.split()), printed + "\n")
        command = self.tool("redis-cli", "SUBSCRIBE", "c")
        cli = self.stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        self.stack.callback(cli.kill)
        assert cli.stdout
        self.assertEqual(cli.stdout.read(14), b"subscribe\nc\n1\n")
        self.assertEqual(client.ask("PUBLISH c hi"), 1)
        self.assertEqual(cli.stdout.read(13), b"message\nc\nhi\n")

    def test_redis_benchmark(self) -> None:
        client = self.start()
        for depth in "1", "16":
            tests = "ping,set,get,incr,rpush"
            self.output("redis-benchmark", "-q", "-c", "50", "-n", "800", "-P", depth, "-t", tests)
        self.expect(client, ("GET counter:__rand_int__", "1600"), ("LLEN mylist", 1600))

    def test_a_bad_request_gets_an_error_and_a_close(self) -> None:
        self.start()
        for request in [
            b"*x\r\n",
            b"*1\r\n:1\r\n",
            b"*1\r\n$-1\r\n",
            b"*1\r\n$1\r\nab\r\n",
            b"*99999999999999999999\r\n",
            b"*1\r\n$99999999\r\n",
            b'GET "a\r\n',
            b"a" * 300000,
            encode(f"SET {'k' * 40000} {'v' * 40000}"),
        ]:
            with self.subTest(request[:30]):
                client = self.client()
                client.socket.sendall(b"PING\r\n" + request)
                self.assertRegex(client.input.read(), rb"^\+PONG\r\n-ERR Protocol error.*\r\n\Z")

    def test_a_kill_loses_no_acknowledged_write(self) -> None:
        clients = [self.start(), *(self.client() for _ in range(7))]
        for i, client in enumerate(clients):
            client.send(*[f"INCR n{i}"] * 16)
        for count in range(1, 100):
            for i, client in enumerate(clients):
                self.assertEqual(client.read(), count)
                client.send(f"INCR n{i}")
            # The log is ahead of every reply, and not only of the last before the kill.
            self.assertGreaterEqual(self.log.read_bytes().count(b"n7"), count)
        self.server.kill()
        self.server.wait()
        acknowledged = [99] * len(clients)
        for i, client in enumerate(clients):
            with contextlib.suppress(EOFError, ConnectionError):
                while client.read():
                    acknowledged[i] += 1
        client = self.start()
        for i, count in enumerate(acknowledged):
            self.assertGreaterEqual(int(str(client.ask(f"GET n{i}"))), count)

    def pool_writes(self) -> int:
        """The write calls of all threads but the first: a commit makes one, and wakes the loop."""
        process = Path(f"/proc/{self.server.pid}")
        if not (process / "io").exists():
            self.skipTest("this system does not count a process's writes")
        whole, first = (
            int(re.findall(r"syscw: (\d+)", (folder / "io").read_text())[0])
            for folder in (process, process / "task" / process.name)
        )
        return whole - first

    def test_writes_that_come_together_share_a_commit(self) -> None:
        clients = [self.start(), *(self.client() for _ in range(63))]
        before = self.pool_writes()
        for i, client in enumerate(clients):
            self.assertEqual(client.ask(f"INCR n{i}"), 1)
        one_by_one = self.pool_writes()
        self.assertGreaterEqual(one_by_one - before, len(clients))

        self.server.send_signal(signal.SIGSTOP)
        os.waitpid(self.server.pid, os.WUNTRACED)
        for i, client in enumerate(clients):
            client.send(*[f"INCR n{i}"] * 16)
        self.server.send_signal(signal.SIGCONT)
        for client in clients:
            self.assertEqual([client.read() for _ in range(16)], list(range(2, 18)))
        self.assertIn(self.pool_writes() - one_by_one, range(1, len(clients) // 2))

    def test_a_client_that_leaves_a_blpop_takes_nothing(self) -> None:
        client = self.start()
        first, second = self.blocked("BLPOP l 0"), self.blocked("BLPOP l 0")
        first.send("PING")
        # The server learns of the push and of the leaving at once.
        self.server.send_signal(signal.SIGSTOP)
        os.waitpid(self.server.pid, os.WUNTRACED)
        first.close()
        client.send("RPUSH l x y")
        self.server.send_signal(signal.SIGCONT)
        self.assertEqual((client.read(), second.read()), (2, ["l", "x"]))
        self.assertEqual(client.ask("LPOP l"), "y")

    def test_blocked_clients_are_served_in_order(self) -> None:
        client = self.start()
        waiting = [self.blocked(f"BLPOP other{i} l 0") for i in range(5)]
        self.expect(client, ("RPUSH l 0 1", 2))
        client.send("RPUSH l 2 3 4 5", "BLPOP l 0")
        self.assertIsInstance(client.read(), int)
        for i, waiter in enumerate([*waiting, client]):
            self.assertEqual(waiter.read(), ["l", str(i)])

    def published_until_cut(self, client: Client) -> int:
        """Bytes until a subscriber that does not read is cut off, while another gets them all."""
        slow, quick = self.subscriber("c"), self.subscriber("c")
        text = "m" * 60000
        for count in range(1000):
            reached = client.ask(f"PUBLISH c {text}")
            self.assertEqual(quick.read(), ["message", "c", text])
            if reached == 1:
                self.assertEqual(quick.ask("UNSUBSCRIBE"), ["unsubscribe", "c", 0])
                return count * len(encode(f"message c {text}")) - len(slow.input.read())
        self.fail("it was never cut off")

    def reload(self, config: bytes) -> str:
        self.config.write_bytes(config)
        self.server.send_signal(signal.SIGHUP)
        return self.message()

    def test_a_slow_subscriber_is_cut_off_at_the_limit_last_loaded(self) -> None:
        client = self.start("200000 0")
        self.assertIn(self.published_until_cut(client), range(200000, 261000))
        self.assertIn("loaded: limit 900000, synced 1", self.reload(b"900000\r\n1\r\n"))
        self.assertIn("not loaded: the second number", self.reload(b"5 yes\n"))
        self.assertIn(self.published_until_cut(client), range(900000, 961000))

    def test_a_signal_wakes_a_server_that_has_just_replied(self) -> None:
        client = self.start()
        for _ in range(50):
            self.assertEqual(client.ask("PING"), "+PONG")
            self.server.send_signal(signal.SIGHUP)
            self.assertIn("loaded: limit", self.message())

    def test_a_burst_does_not_cut_off_a_subscriber_that_keeps_up(self) -> None:
        client, subscriber = self.start("2000 0"), self.subscriber("c")
        self.expect(client, *((f"PUBLISH c {i}", 1) for i in range(500)))
        for i in range(500):
            self.assertEqual(subscriber.read(), ["message", "c", str(i)])

    def test_sigterm_drains_and_writes_the_log_out(self) -> None:
        for synced in 0, 1:
            client = self.start(f"1000 {synced}")
            idle = [self.client(), self.subscriber("c"), self.blocked("BLPOP l 0")]
            value = "v" * 60000
            client.ask(f"SET big {value}")
            client.send(*[f"INCR n{synced}", "GET big"] * 300)
            self.assertEqual(client.read(), 1)
            self.server.terminate()
            for other in idle:
                self.assertEqual(other.input.read(), b"")
                other.close()
            rest = client.input.read()
            client.close()
            self.assertEqual(self.server.wait(PATIENCE_SECONDS), 0)
            self.assertTrue(rest.endswith(f"${len(value)}\r\n{value}\r\n".encode()))
            with contextlib.closing(self.start()) as client:
                self.assertEqual(client.ask(f"GET n{synced}"), str(1 + rest.count(b":")))
            self.stop()

    def test_lists_and_expiry_survive_a_restart(self) -> None:
        with contextlib.closing(self.start("1000 0")) as client:
            client.send("RPUSH l x y", "BLPOP l 0", "SET a 1", "EXPIRE a 1000", "SET b 1 PX 1")
            client.socket.shutdown(socket.SHUT_WR)
            client.input.read()
        self.stop()
        time.sleep(0.002)
        client = self.start()
        self.expect(client, ("LPOP l", "y"), ("GET a", "1"), ("GET b", None))
        self.assertIn(client.ask("TTL a"), range(800, 1001))

    def test_a_cut_log_opens_and_grows_soundly(self) -> None:
        self.log.write_bytes(encode("INCR n") * 10000 + encode("SET n 0")[:-3])
        with contextlib.closing(self.start()) as client:
            self.assertIn("cut short", self.message())
            self.assertEqual(client.ask("INCR n"), 10001)
        self.stop()
        self.assertEqual(self.log.read_bytes(), encode("INCR n") * 10001)

    def test_bad_files_are_refused_and_left_alone(self) -> None:
        self.assertIn("config: no such file", self.refusal())
        self.start()
        self.assertIn("another server is using", self.refusal())
        self.server.kill()
        self.server.wait()
        sound = encode("SET a b")
        for damage in b"junk\n", b"*1\r\n$2\r\nabc\r\n", encode("GET a"), encode("INCR a"):
            self.log.write_bytes(sound + damage + sound)
            self.assertIn(f"the record at byte {len(sound)} is damaged", self.refusal())
            self.assertEqual(self.log.read_bytes(), sound + damage + sound)

    def test_it_needs_no_files(self) -> None:
        self.server, self.port = self.stack.enter_context(serving(PROGRAM, *FLAGS))
        self.server.send_signal(signal.SIGHUP)
        with contextlib.closing(self.client()) as client:
            self.expect(client, ("SET a b", "+OK"), ("GET a", "b"))
        self.stop()

    def test_the_server_is_at_most_220_lines(self) -> None:
        folder = Path(__file__).parents[2] / "examples" / "kv"
        text = "".join(path.read_text() for path in folder.glob("*.[ch]") if path.stem != "store")
        code = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
        self.assertIn(sum(bool(line.strip()) for line in code.splitlines()), range(1, 221))


if __name__ == "__main__":
    skip_if_refused(PROGRAM, *FLAGS)
    unittest.main(argv=sys.argv[:1])
