# SPDX-License-Identifier: MIT
"""Taking the figures in pairs: the programs do short slices in turn, and each round is compared
within itself, so that a change in the host's speed falls on both sides of a ratio."""

import random
import statistics
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from .commands import say
from .runtimes import OURS, Program
from .workloads import Workload

FAR_BEHIND = 1.5

Round = dict[str, Sequence[float]]
"""The figures of one slice of each program, by the name of its runtime."""


@dataclass(frozen=True)
class Result:
    """What one workload gave."""

    workload: Workload
    programs: Sequence[Program]
    rounds: Sequence[Round]

    def relative(self, name: str) -> float:
        """The median, over the rounds, of that runtime's figure divided by ours."""
        field = self.workload.field
        return statistics.median(r[name][field] / r[OURS][field] for r in self.rounds if name in r)

    @property
    def medians(self) -> dict[str, float]:
        """Each runtime's median, with every round scaled to the speed at which ours had its own."""
        ours = statistics.median(r[OURS][self.workload.field] for r in self.rounds)
        return {p.runtime.name: ours * self.relative(p.runtime.name) for p in self.programs}

    @property
    def ratio(self) -> float | None:
        """The best peer's figure divided by ours, if any peer ran."""
        peers = (program.runtime.name for program in self.programs if program.runtime.is_peer)
        return min(map(self.relative, peers), default=None)


def is_far_behind(name: str, peers: Sequence[str], rounds: Sequence[Round]) -> bool:
    """Whether one other peer has beaten it widely, in every figure of every round."""
    return any(
        all(mine > FAR_BEHIND * theirs for r in rounds for mine, theirs in zip(r[name], r[other]))
        for other in peers
    )


def take_rounds(workload: Workload, programs: Sequence[Program], seconds: float) -> list[Round]:
    """Runs rounds for about that long. After a quarter of it, peers that are far behind sit out."""
    rounds: list[Round] = []
    names = [program.runtime.name for program in programs]
    peers = [program.runtime.name for program in programs if program.runtime.is_peer]
    least, seconds = (workload.job.least_rounds, seconds) if workload.is_timed else (1, 0)
    shuffler = random.Random(0)
    with ExitStack() as stack:
        slices = {p.runtime.name: stack.enter_context(workload.job.start(p)) for p in programs}
        start = time.monotonic()
        while len(rounds) < least or time.monotonic() - start < seconds:
            shuffler.shuffle(names)  # so that none always inherits the same one's caches
            rounds.append({name: slices[name]() for name in names})
            if len(rounds) >= 2 and time.monotonic() - start > seconds / 4:
                behind = {name for name in peers if is_far_behind(name, peers, rounds)}
                names = [name for name in names if name not in behind]
                peers = [name for name in peers if name not in behind]
    say(f"{workload.label}: {len(rounds)} round(s) in {time.monotonic() - start:.1f} s")
    return rounds
