"""Chooses the interpreter's fused instructions from profiles of steps (src/interpreter/fused/profile.h).

Most are made of general steps, and are for code that no profile has. They are the runs that a model of the
profiles finds likeliest, as in Tunstall coding.

The others are made of the very steps that the hottest loops have, which are a little faster. They come from
byte-pair encoding: again and again, the two neighbouring instructions that save the most dispatches become
one.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from . import Failure

Sequence = tuple[str, ...]


class Run(NamedTuple):
    """Steps that could be one instruction."""

    steps: Sequence
    general_steps: Sequence
    counts: list[int]


Profile = list[Run]
Training = Iterable[tuple[Profile, float]]  # Each comes with how much it matters.

LONGEST = 8  # INTERP_FUSED_LIMIT
PARTS = 4
# A run is left out if it has less than this share of its program's steps.
LEAST_SHARE = 1e-5
# A count weighs as this power of itself. The lower that is, the more it matters that a run occurs in many
# places, and the less how hot it is in one.
LOOP_FLATTENING = 0.8
MODEL_FLATTENING = 0.3
# How much weight a context needs for each step that follows it, to be trusted as far as a shorter context.
DOUBT = 0.001
# What one more step in an instruction gains, beside the step before it.
DIMINISHING = 0.35
# A step that follows a context less often than this is forgotten.
RAREST = 0.002


def read_profile(path: Path) -> Profile:
    header, *lines = path.read_text().splitlines() or [""]
    if header != "graft-steps 2":
        raise Failure(f"{path} is not a profile of steps")
    rows = [line.replace("/", " ").replace("=", " ").split() for line in lines if not line.startswith("#")]
    runs = [
        Run(tuple(row[::3]), tuple(row[1::3]), [int(count) for count in row[2::3]]) for row in rows if row
    ]
    least = LEAST_SHARE * count_steps(runs)
    return [run for run in runs if sum(run.counts) >= least]


def count_steps(profile: Profile) -> int:
    return sum(sum(run.counts) for run in profile)


@dataclass
class Encoding:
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


def _weigh_loops(training: Training) -> list[Encoding]:
    found: dict[Sequence, Encoding] = {}
    for profile, importance in training:
        total = count_steps(profile)
        for steps, _, counts in profile:
            run = found.setdefault(steps, Encoding([(step,) for step in steps], [0.0] * len(steps)))
            weights = (importance * (count / total) ** LOOP_FLATTENING for count in counts)
            run.weights = [old + new for old, new in zip(run.weights, weights)]
    return list(found.values())


def choose_for_loops(training: Training, limit: int) -> set[Sequence]:
    runs = _weigh_loops(training)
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
    return chosen


class Model:
    """How likely each general step is after some others. A rare context leans on its shorter ones, as in
    Witten-Bell smoothing."""

    def __init__(self, training: Training) -> None:
        self.weights: dict[Sequence, float] = defaultdict(float)
        for profile, importance in training:
            self._add(profile, importance)
        self.followers: dict[Sequence, dict[str, float]] = defaultdict(dict)
        for sequence, weight in self.weights.items():
            self.followers[sequence[:-1]][sequence[-1]] = weight
        self.weights[()] = sum(self.followers[()].values())
        self._chances: dict[tuple[str, ...], dict[str, float]] = {
            (): {step: weight / self.weights[()] for step, weight in self.followers[()].items()}
        }

    def _add(self, profile: Profile, importance: float) -> None:
        scale = importance / sum(count**MODEL_FLATTENING for run in profile for count in run.counts)
        for _, steps, counts in profile:
            for end, count in enumerate(counts, 1):
                weight = scale * count**MODEL_FLATTENING
                for start in range(max(end - LONGEST, 0), end):
                    self.weights[steps[start:end]] += weight

    def chances_after(self, context: Sequence) -> dict[str, float]:
        """None follows a step that ends an instruction."""
        if context not in self._chances:
            chances = self.chances_after(context[1:]) if context[-1:] in self.followers else {}
            if context in self.weights:
                followers, weight = self.followers.get(context, {}), self.weights[context]
                trust = weight / (weight + DOUBT * (1 + len(followers)))
                chances = {step: chance * (1 - trust) for step, chance in chances.items()}
                for step, share in followers.items():
                    chances[step] = chances.get(step, 0) + trust * share / weight
            self._chances[context] = {step: chance for step, chance in chances.items() if chance >= RAREST}
        return self._chances[context]


def choose_for_any_code(training: Training, limit: int, given: set[Sequence]) -> set[Sequence]:
    """Adds to those given, until there are `limit`."""
    model = Model(training)
    queue: list[tuple[float, Sequence]] = [(-weight, (step,)) for step, weight in model.followers[()].items()]
    heapq.heapify(queue)
    chosen = set(given)
    while queue and len(chosen) < limit:
        loss, sequence = heapq.heappop(queue)
        if len(sequence) > 1:
            chosen.add(sequence)
        if len(sequence) < LONGEST:
            scale = DIMINISHING ** (1 / (len(sequence) - 1)) if len(sequence) > 1 else 1
            for step, chance in model.chances_after(sequence).items():
                heapq.heappush(queue, (loss * chance * scale, (*sequence, step)))
    return chosen


def steps_per_dispatch(profile: Profile, fused: set[Sequence]) -> float:
    """An estimate, which leaves out side entries."""
    prefixes = {sequence[:length] for sequence in fused for length in range(1, len(sequence) + 1)}
    dispatches = 0
    for steps, general_steps, counts in profile:
        least = [0] * (len(steps) + 1)
        for start in reversed(range(len(steps))):
            rest = least[start + 1]
            matches: set[Sequence] = {()}
            for end in range(start, len(steps)):
                matches = prefixes & {
                    (*match, step) for match in matches for step in (steps[end], general_steps[end])
                }
                if not matches:
                    break
                if matches & fused:
                    rest = min(rest, least[end + 1])
            least[start] = counts[start] + rest
        dispatches += least[0]
    return count_steps(profile) / dispatches


def write_parts(folder: Path, sequences: list[Sequence]) -> None:
    size = -(-len(sequences) // PARTS)
    for part in range(PARTS):
        rows = [f"FUSE{len(s)}({', '.join(s)})\n" for s in sequences[part * size : (part + 1) * size]]
        (folder / f"part_{part}.def").write_text("/* Written by scripts/fuse. */\n" + "".join(rows))
