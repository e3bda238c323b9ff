# SPDX-License-Identifier: MIT
"""Tests the sim-demo example from outside. Argument: PROGRAM"""

import re
import subprocess
import sys
import unittest

PROGRAM = sys.argv[1]


def trace(seed: int) -> str:
    return subprocess.check_output([PROGRAM, "--seed", str(seed), "--trace"], text=True)


class SimDemo(unittest.TestCase):
    def test_a_seed_always_prints_the_same_bytes(self) -> None:
        traces = [trace(seed) for seed in (0, 1, 2, 2**64 - 1)]
        self.assertEqual(traces, [trace(seed) for seed in (0, 1, 2, 2**64 - 1)])
        self.assertEqual(len({text.rsplit("\n", 2)[0] for text in traces}), len(traces))
        self.assertNotIn("0x", "".join(traces))

    def test_the_faults_happen(self) -> None:
        text = "".join(map(trace, range(10)))
        for words in "moves to side 1", "fails: connection reset", "starts towards farm":
            self.assertIn(words, text)
        attempts = re.findall(r"in (\d+) attempts", text)
        self.assertGreater(max(map(int, attempts)), 4, "no client had to try again")

    def test_a_bad_seed_gets_one_line(self) -> None:
        for seed in "-1", "x", "", str(2**64):
            result = subprocess.run([PROGRAM, "--seed", seed], capture_output=True, text=True)
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, r"\Asim-demo: --seed takes a number.*\n\Z")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
