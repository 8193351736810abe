"""Chooses the interpreter's fused instructions from profiles of steps (src/interpreter/fused/profile.h).

The choice is byte-pair encoding: again and again, the two neighbouring instructions that save the most
dispatches become one. So a long instruction's pieces exist too, for code that has only part of it.

That fits the profiled programs far better than any other. So more room goes to pairs of steps that are
likely, whether or not a profile has them: a step may be followed by whatever follows the steps like it.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import Failure

Sequence = tuple[str, ...]
Profile = list[tuple[Sequence, list[int]]]
Neighbours = dict[str, dict[str, float]]

LONGEST = 6  # INTERP_FUSED_LIMIT
PARTS = 4
# A count weighs as this power of its share of its program. Below 1, what many loops have in common
# outweighs the one hottest loop, which helps programs that were not profiled.
FLATTENING = 0.6
# How much a pair's own weight counts in its likelihood, beside that of the pairs like it.
TRUST = 0.2


def read_profile(path: Path) -> Profile:
    header, *lines = path.read_text().splitlines() or [""]
    if header != "graft-steps 1":
        raise Failure(f"{path} is not a profile of steps")
    runs = [[word.split("=") for word in line.split()] for line in lines]
    return [(tuple(step for step, _ in run), [int(count) for _, count in run]) for run in runs if run]


@dataclass
class Run:
    instructions: list[Sequence]
    weights: list[float]  # Of dispatching each instruction.

    def pairs(self) -> Iterator[tuple[Sequence, float]]:
        for first, second, weight in zip(self.instructions, self.instructions[1:], self.weights[1:]):
            if len(first) + len(second) <= LONGEST:
                yield first + second, weight

    def fuse(self, sequence: Sequence) -> None:
        at = 0
        while at + 1 < len(self.instructions):
            if self.instructions[at] + self.instructions[at + 1] == sequence:
                self.instructions[at : at + 2] = [sequence]
                del self.weights[at + 1]
            at += 1


def _weigh(profiles: Iterable[tuple[Profile, float]]) -> list[Run]:
    runs: dict[Sequence, Run] = {}
    for profile, importance in profiles:
        total = sum(sum(counts) for _, counts in profile)
        for steps, counts in profile:
            run = runs.setdefault(steps, Run([(step,) for step in steps], [0.0] * len(steps)))
            run.weights = [
                old + importance * (count / total) ** FLATTENING for old, count in zip(run.weights, counts)
            ]
    return list(runs.values())


def choose(profiles: Iterable[tuple[Profile, float]], limit: int) -> list[Sequence]:
    """Each profile comes with how much it matters."""
    runs = _weigh(profiles)
    gains: dict[Sequence, float] = defaultdict(float)
    users: dict[Sequence, set[int]] = defaultdict(set)
    queue: list[tuple[float, Sequence]] = []

    def enter(numbers: Iterable[int]) -> None:
        touched = set()
        for number in numbers:
            for pair, weight in runs[number].pairs():
                gains[pair] += weight
                users[pair].add(number)
                touched.add(pair)
        for pair in touched:
            heapq.heappush(queue, (-gains[pair], pair))

    enter(range(len(runs)))
    chosen: set[Sequence] = set()
    while queue and len(chosen) < limit:
        promised, sequence = heapq.heappop(queue)
        if -promised > gains[sequence] + 1e-12:
            heapq.heappush(queue, (-gains[sequence], sequence))
        elif sequence in users and gains[sequence] > 1e-9:
            chosen.add(sequence)
            numbers = sorted(users.pop(sequence))
            for number in numbers:
                for pair, weight in runs[number].pairs():
                    gains[pair] -= weight
                runs[number].fuse(sequence)
            enter(numbers)
    return sorted(chosen)


def _spread(weights: dict[str, float], table: Neighbours) -> dict[str, float]:
    """Shares each step's weight among its neighbours."""
    shares: dict[str, float] = defaultdict(float)
    for step, weight in weights.items():
        scale = weight / sum(table[step].values())
        for neighbour, share in table[step].items():
            shares[neighbour] += scale * share
    return shares


def likely_pairs(profiles: Iterable[tuple[Profile, float]]) -> list[Sequence]:
    """The likeliest first. Two steps are alike as far as the same steps follow them."""
    after: Neighbours = defaultdict(lambda: defaultdict(float))
    before: Neighbours = defaultdict(lambda: defaultdict(float))
    for run in _weigh(profiles):
        for (first, second), weight in run.pairs():
            after[first][second] += weight
            before[second][first] += weight
    likelihoods: dict[Sequence, float] = {}
    for first, followers in after.items():
        for second, weight in _spread(_spread(followers, before), after).items():
            likelihoods[first, second] = TRUST * followers.get(second, 0) + (1 - TRUST) * weight
    return sorted(likelihoods, key=lambda pair: (-likelihoods[pair], pair))


def steps_per_dispatch(profile: Profile, fused: set[Sequence]) -> float:
    dispatches = 0
    for steps, counts in profile:
        least = [0] * (len(steps) + 1)
        for at in reversed(range(len(steps))):
            ends = range(at + 2, min(at + LONGEST, len(steps)) + 1)
            least[at] = counts[at] + min([least[at + 1], *(least[e] for e in ends if steps[at:e] in fused)])
        dispatches += least[0]
    return sum(sum(counts) for _, counts in profile) / dispatches


def write_parts(folder: Path, sequences: list[Sequence]) -> None:
    size = -(-len(sequences) // PARTS)
    for part in range(PARTS):
        rows = [f"FUSE{len(s)}({', '.join(s)})\n" for s in sequences[part * size : (part + 1) * size]]
        (folder / f"part_{part}.def").write_text("/* Written by scripts/fuse. */\n" + "".join(rows))
