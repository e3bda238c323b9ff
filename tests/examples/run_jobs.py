# SPDX-License-Identifier: MIT
"""Tests the run-jobs example as its users run it. Arguments: PROGRAM BACKEND [TEST...]"""

import contextlib
import os
import pty
import select
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from servers import PATIENCE_SECONDS, skip_if_refused_by

COMMAND = [os.path.abspath(sys.argv[1]), "--backend", sys.argv[2]]
LONGEST_LINE = 131071
GRACE_SECONDS = 2
LINGER = f"sleep {2 * PATIENCE_SECONDS}"


class Runner:
    """A run-jobs whose input stays open."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process

    def send(self, *lines: str) -> None:
        assert self.process.stdin
        self.process.stdin.write("".join(line + "\n" for line in lines).encode())

    def report(self) -> str:
        assert self.process.stdout
        return next_line(self.process.stdout)

    def finish(self) -> tuple[int, list[str]]:
        output = self.process.communicate(timeout=PATIENCE_SECONDS)[0]
        return self.process.returncode, sorted(output.decode().splitlines())


def next_line(stream: IO[bytes]) -> str:
    assert select.select([stream], [], [], PATIENCE_SECONDS)[0], "nothing came"
    return stream.readline().decode().rstrip("\n")


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_jobs(self, text: bytes, *flags: str) -> tuple[int, list[str], str]:
        done = subprocess.run(
            [*COMMAND, *flags],
            input=text,
            cwd=self.folder,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
        return done.returncode, sorted(done.stdout.decode().splitlines()), done.stderr.decode()

    @contextlib.contextmanager
    def running(self, *flags: str, source: int = subprocess.PIPE) -> Iterator[Runner]:
        with subprocess.Popen(
            [*COMMAND, *flags], stdin=source, stdout=subprocess.PIPE, cwd=self.folder, bufsize=0
        ) as process:
            try:
                yield Runner(process)
            finally:
                process.terminate()

    def log(self, number: int) -> str:
        return (self.folder / "logs" / f"{number}.log").read_text()

    def link_log(self, number: int, target: str) -> None:
        (self.folder / "logs").mkdir(exist_ok=True)
        (self.folder / "logs" / f"{number}.log").symlink_to(target)


class Input(Case):
    TWO = ["job 1: ok: echo a", "job 2: ok: echo b"]

    def test_lines_as_people_save_them(self) -> None:
        for text in (
            b"echo a\necho b\n",
            b"echo a\r\necho b\r\n",
            b"echo a\necho b",
            b"echo a\r\necho b\r",
            b"\xef\xbb\xbfecho a\r\n\xef\xbb\xbfecho b\r\n",
            b"\xef\xbb\xbf\n\necho a\n \t\r\n\r\necho b\n\n ",
        ):
            with self.subTest(text):
                self.assertEqual(self.run_jobs(text), (0, self.TWO, ""))
                self.assertEqual((self.log(1), self.log(2)), ("a\n", "b\n"))

    def test_a_file(self) -> None:
        (self.folder / "list").write_text("echo a\necho b")
        with open(self.folder / "list") as file, self.running(source=file.fileno()) as runner:
            self.assertEqual(runner.finish(), (0, self.TWO))

    def test_the_null_device(self) -> None:
        with self.running(source=subprocess.DEVNULL) as runner:
            self.assertEqual(runner.finish(), (0, []))

    def test_a_terminal_runs_each_line_at_once_and_ends_at_one_ctrl_d(self) -> None:
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        with self.running(source=terminal) as runner:
            os.write(keyboard, b"echo a\n")
            self.assertEqual(runner.report(), self.TWO[0])
            os.write(keyboard, b"echo b\n\x04")
            self.assertEqual(runner.finish(), (0, self.TWO[1:]))
        self.assertTrue(os.get_blocking(terminal))

    def test_the_longest_line(self) -> None:
        line = "echo a".rjust(LONGEST_LINE)
        for end in "", "\n", "\r\n":
            self.assertEqual(self.run_jobs((line + end).encode()), (0, [f"job 1: ok: {line}"], ""))

    def test_a_bad_line_ends_the_input_and_no_part_of_it_runs(self) -> None:
        for line, cause in (
            (b"touch ran".ljust(LONGEST_LINE + 1) + b"\n", "longer than"),
            (b"touch ran".ljust(3 * LONGEST_LINE) + b"; touch ran\n", "longer than"),
            (b"touch ran\0 more\ntouch ran\n", "NUL"),
            ("touch ran\n".encode("utf-16"), "UTF-16"),
            (b"touch ran \rtouch ran\r", "CR alone"),
        ):
            with self.subTest(cause):
                status, reports, complaint = self.run_jobs(b"echo a\n\n" + line)
                self.assertEqual((status, reports), (1, self.TWO[:1]))
                self.assertRegex(complaint, f"^run-jobs: stopped at line 3, .*{cause}.*\n$")
                self.assertFalse((self.folder / "ran").exists())

    def test_bad_flags(self) -> None:
        timeouts = [f"--timeout={value}" for value in ("0", "-1", "nan", "1,5", "1e99", "")]
        for flag in "--jobs=0", "--jobs=1025", "--logs=", *timeouts:
            status, reports, complaint = self.run_jobs(b"", flag)
            self.assertEqual((status, reports), (2, []))
            self.assertIn(flag.split("=")[0] + " takes", complaint)


class Results(Case):
    def test_each_job_has_a_line_and_any_failure_is_status_1(self) -> None:
        reports = ["job 1: exit 3: exit 3", "job 2: signal 9: kill -9 $$", "job 3: ok: true"]
        self.assertEqual(self.run_jobs(b"exit 3\nkill -9 $$\ntrue\n"), (1, reports, ""))

    def test_a_job_reads_nothing_and_both_outputs_replace_its_log(self) -> None:
        self.run_jobs(b"seq 100\n")
        with self.running() as runner:
            runner.send("cat; echo a; echo b >&2; test -p /dev/stdout && echo piped")
            self.assertRegex(runner.report(), "^job 1: ok: ")
        self.assertEqual(self.log(1), "a\nb\npiped\n")

    def test_long_output_is_whole(self) -> None:
        self.assertEqual(self.run_jobs(b"seq 100000\n")[0], 0)
        self.assertEqual(self.log(1), "".join(f"{n}\n" for n in range(1, 100001)))

    def test_a_command_stays_text(self) -> None:
        result = self.run_jobs(": '%s%n \x1b[2J\r\x9b é'\n".encode())
        self.assertEqual(result, (0, ["job 1: ok: : '%s%n ?[2J??? é'"], ""))

    def test_what_a_job_leaves_running_is_ended_with_it(self) -> None:
        os.mkfifo(self.folder / "alive")
        with self.running() as runner:
            runner.send(f"exec 3>alive; {LINGER} >/dev/null 2>&1 &")
            with open(self.folder / "alive", "rb") as alive:
                self.assertRegex(runner.report(), "^job 1: ok: ")
                self.assertEqual(next_line(alive), "")

    def test_n_run_at_once_and_no_more(self) -> None:
        os.mkfifo(self.folder / "gate")
        with self.running("--jobs", "2") as runner:
            runner.send("cat gate", "true", "echo > gate")
            self.assertEqual(runner.report(), "job 2: ok: true")
            self.assertEqual(runner.finish()[0], 0)
        alone = b"mkdir lock && sleep 0.02 && rmdir lock\n"
        self.assertEqual(self.run_jobs(alone * 3, "--jobs", "1")[0], 0)

    def test_a_missing_directory_is_made(self) -> None:
        self.assertEqual(self.run_jobs(b"echo a", "--logs", f"{self.folder}/x/%s//z/")[0], 0)
        self.assertEqual((self.folder / "x/%s/z/1.log").read_text(), "a\n")

    def test_a_job_without_a_log_does_not_run(self) -> None:
        (self.folder / "logs/1.log").mkdir(parents=True)
        status, reports, _ = self.run_jobs(b"touch ran\ntrue\n")
        self.assertEqual((status, reports[1]), (1, "job 2: ok: true"))
        self.assertRegex(reports[0], "^job 1: cannot open its log .*directory")
        self.assertFalse((self.folder / "ran").exists())

    def test_a_file_in_the_way_of_the_directory(self) -> None:
        (self.folder / "logs").touch()
        status, reports, complaint = self.run_jobs(b"true\n", "--logs", "logs/x")
        self.assertEqual((status, reports), (1, []))
        self.assertRegex(complaint, "logs/x.*not a directory")

    @unittest.skipIf(os.geteuid() == 0, "root may write anywhere")
    def test_an_unwritable_directory(self) -> None:
        (self.folder / "logs").mkdir(0o500)
        report = "job 1: cannot open its log (permission denied): true"
        self.assertEqual(self.run_jobs(b"true\n"), (1, [report], ""))

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_a_full_disk_ends_the_job(self) -> None:
        self.link_log(1, "/dev/full")
        status, reports, _ = self.run_jobs(f"echo a; exec {LINGER}".encode())
        self.assertEqual(status, 1)
        self.assertRegex(reports[0], "^job 1: cannot write its log")

    def test_a_report_that_nobody_reads_is_a_failure_but_loses_no_job(self) -> None:
        with self.running() as runner:
            assert runner.process.stdout and runner.process.stdin
            runner.process.stdout.close()
            runner.send(*["echo a"] * 9)
            runner.process.stdin.close()
            self.assertEqual(runner.process.wait(PATIENCE_SECONDS), 1)
        self.assertEqual(self.log(9), "a\n")


class Stopping(Case):
    """Every process of a job holds a FIFO open, so its end shows that all of them have gone."""

    JOBS = [
        f"trap 'echo bye; exit 0' TERM; {LINGER} & echo >&3; wait",
        f"trap '' TERM; echo >&3; {LINGER}",
        f"(trap '' TERM; echo >&3; {LINGER}) & wait",
        f"(trap '' TERM; echo >&3; {LINGER}) >/dev/null 2>&1 & wait",
        f"echo >&3; {LINGER} &",
        f"exec >/dev/null 2>&1; echo >&3; {LINGER}",
    ]

    def start(self, runner: Runner) -> tuple[IO[bytes], IO[bytes]]:
        """Sends the jobs. Gives the FIFO, and a writer of our own, which puts off its end."""
        os.mkfifo(self.folder / "alive")
        flags = os.O_RDONLY | os.O_NONBLOCK
        alive = open(os.open(self.folder / "alive", flags), "rb", buffering=0)
        self.addCleanup(alive.close)
        os.set_blocking(alive.fileno(), True)
        writer = open(self.folder / "alive", "wb")
        runner.send(*(f"exec 3>alive; {job}" for job in self.JOBS))
        return alive, writer

    def test_a_timeout(self) -> None:
        with self.running("--jobs", "5", "--timeout", "0.25") as runner:
            since = time.monotonic()
            alive, writer = self.start(runner)
            with writer:
                for _ in self.JOBS:
                    self.assertRegex(runner.report(), r"^job \d: timed out: ")
                    self.assertGreaterEqual(time.monotonic() - since, 0.25)
            for _ in range(len(self.JOBS) + 1):
                next_line(alive)
            self.assertEqual(runner.finish(), (1, []))

    def test_ctrl_c_stops_all_and_starts_no_more(self) -> None:
        with self.running("--jobs", "6") as runner:
            alive, writer = self.start(runner)
            with writer:
                for _ in self.JOBS:
                    next_line(alive)
            runner.send("touch ran")
            since = time.monotonic()
            runner.process.send_signal(signal.SIGINT)
            for _ in self.JOBS:
                report = runner.report()
                self.assertRegex(report, r"^job \d: interrupted: ")
                if "trap '' TERM" in report:
                    self.assertGreaterEqual(time.monotonic() - since, GRACE_SECONDS)
            next_line(alive)
            self.assertEqual(runner.process.wait(PATIENCE_SECONDS), 1)
            self.assertEqual(runner.finish(), (1, []))
        self.assertEqual(self.log(1), "bye\n")
        self.assertFalse((self.folder / "ran").exists())

    def test_ctrl_c_while_it_waits_for_input(self) -> None:
        with self.running() as runner:
            runner.send("true")
            runner.report()
            runner.process.send_signal(signal.SIGINT)
            self.assertEqual(runner.process.wait(PATIENCE_SECONDS), 1)

    def test_a_process_that_left_the_group_with_the_pipe_holds_nothing_up(self) -> None:
        os.mkfifo(self.folder / "gate")
        escape = "import os; os.setsid(); open('gate').read()"
        with self.running() as runner:
            runner.send(shlex.join([sys.executable, "-c", escape]) + " & wait")
            with open(self.folder / "gate", "w"):
                runner.process.terminate()
                self.assertRegex(runner.report(), "^job 1: interrupted: ")


@unittest.skipUnless(sys.platform == "linux", "it reads /proc")
class Scale(Case):
    def test_many_jobs_and_much_output_leave_nothing_behind(self) -> None:
        self.link_log(1101, os.devnull)
        with self.running() as runner:
            proc = Path(f"/proc/{runner.process.pid}")

            def run(*lines: str) -> tuple[int, int]:
                runner.send(*lines)
                for _ in lines:
                    self.assertIn(": ok: ", runner.report())
                for name in os.listdir("/proc"):
                    status = Path("/proc", name, "status")
                    with contextlib.suppress(OSError):
                        self.assertNotIn(b"PPid:\t%d\n" % runner.process.pid, status.read_bytes())
                peak = (proc / "status").read_text().split("VmHWM:")[1].split()[0]
                return len(os.listdir(proc / "fd")), int(peak)

            descriptors, peak_kib = run(*["echo a"] * 100)
            for lines in ["echo a"] * 1000, [f"head -c {1 << 30} /dev/zero"]:
                descriptors_now, peak_now_kib = run(*lines)
                print(f"{descriptors_now} descriptors; peak {peak_kib}, then {peak_now_kib} KiB")
                self.assertEqual(descriptors_now, descriptors)
                if os.environ.get("SANITIZER", "none") == "none":
                    self.assertLess(peak_now_kib - peak_kib, 2048)
            self.assertEqual(runner.finish(), (0, []))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as logs:
        trial = subprocess.run([*COMMAND, "--logs", logs], input="", capture_output=True, text=True)
    skip_if_refused_by(trial.stderr)
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
