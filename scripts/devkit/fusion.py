"""Chooses the interpreter's fused instructions from profiles of steps (src/interpreter/fused/profile.h).

It starts with far too many: the commonest sequences of general steps, and of exact ones. Then, round by
round, it covers the profiles as the interpreter's compiler would, and drops the instructions whose absence
would cost least. That is how a unigram tokenizer's vocabulary is pruned.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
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


class Sample(NamedTuple):
    """A profile to train on. A count weighs as a power of itself: the lower that is, the more it matters
    that a sequence occurs in many places, and the less how hot it is in one."""

    profile: Profile
    importance: float
    power: float


class Cover(NamedTuple):
    """An instruction that could do some of a run's steps, and its cost in dispatches."""

    start: int
    end: int
    cost: float
    sequence: Sequence


# By a run's steps and its general steps: the weight of each.
Corpus = dict[tuple[Sequence, Sequence], list[float]]

LONGEST = 8  # INTERP_FUSED_LIMIT
PARTS = 4
COST_OF_GENERAL_STEP = 1 / 8  # As in src/interpreter/lower/fuse.c.
# A run is left out if it has less than this share of its program's steps.
LEAST_SHARE = 1e-5
# Candidates for each instruction that is wanted, of exact steps and of general ones.
CANDIDATES = (1.25, 3.75)
# What use alone is worth. Without it a hot loop's instruction and its stand-in would go in the same round.
LOYALTY = 0.03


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


def _weigh(samples: Iterable[Sample]) -> Corpus:
    corpus: Corpus = {}
    for profile, importance, power in samples:
        scale = importance / sum(count**power for run in profile for count in run.counts)
        for steps, general_steps, counts in profile:
            weights = corpus.setdefault((steps, general_steps), [0.0] * len(steps))
            for index, count in enumerate(counts):
                weights[index] += scale * count**power
    return corpus


def _commonest(corpus: Corpus, is_general: bool, limit: int) -> list[Sequence]:
    totals: dict[Sequence, float] = defaultdict(float)
    for both, weights in corpus.items():
        for end, weight in enumerate(weights, 1):
            for start in range(max(end - LONGEST, 0), end - 1):
                totals[both[is_general][start:end]] += weight
    return sorted(totals, key=totals.__getitem__, reverse=True)[:limit]


def _find_covers(corpus: Corpus, fused: set[Sequence]) -> Iterator[list[Cover]]:
    """For each run, in the order of their starts. Any step is an instruction by itself."""
    prefixes = {sequence[:length] for sequence in fused for length in range(1, len(sequence) + 1)}
    for (steps, general_steps), weights in corpus.items():
        covers = []
        for start, weight in enumerate(weights):
            covers.append(Cover(start, start + 1, weight, (steps[start],)))
            matches: list[tuple[Sequence, float]] = [((), weight)]
            for at in range(start, min(start + LONGEST, len(steps))):
                extra = {general_steps[at]: COST_OF_GENERAL_STEP * weights[at], steps[at]: 0.0}
                matches = [
                    ((*match, step), cost + extra[step])
                    for match, cost in matches
                    for step in extra
                    if (*match, step) in prefixes
                ]
                covers += [Cover(start, at + 1, cost, match) for match, cost in matches if match in fused]
        yield covers


def _cheapest(covers: list[Cover]) -> tuple[list[Cover], list[float]]:
    """The best way to do a run, and the least cost of reaching each of its steps."""
    costs = [0.0] + [math.inf] * covers[-1].end
    arrivals: dict[int, Cover] = {}
    for cover in covers:
        if costs[cover.start] + cover.cost < costs[cover.end]:
            costs[cover.end] = costs[cover.start] + cover.cost
            arrivals[cover.end] = cover
    used = [arrivals[covers[-1].end]]
    while used[-1].start:
        used.append(arrivals[used[-1].start])
    return used, costs


def _add_worth(covers: list[Cover], worth: dict[Sequence, float]) -> None:
    """What the run would lose without each instruction that it uses: it would need another for that step."""
    used, before = _cheapest(covers)
    after = [math.inf] * covers[-1].end + [0.0]
    for start, end, cost, _ in reversed(covers):
        after[start] = min(after[start], cost + after[end])
    otherwise = [math.inf] * len(after)
    for start, end, cost, _ in set(covers).difference(used):
        total = before[start] + cost + after[end]
        for index in range(start, end):
            otherwise[index] = min(otherwise[index], total)
    for cover in used:
        worth[cover.sequence] += otherwise[cover.start] - before[-1] + LOYALTY * cover.cost


def choose(samples: Iterable[Sample], limit: int) -> list[Sequence]:
    """The most used come first, so that their handlers share pages and cache lines."""
    corpus = _weigh(samples)
    chosen = {
        sequence
        for is_general in (False, True)
        for sequence in _commonest(corpus, is_general, round(CANDIDATES[is_general] * limit))
    }
    runs = list(_find_covers(corpus, chosen))
    while len(chosen) > limit:
        worth: dict[Sequence, float] = defaultdict(float)
        for covers in runs:
            _add_worth(covers, worth)
        # An instruction's worth changes as its rivals go, so the last rounds are careful.
        size = max(limit, int(len(chosen) * (0.75 if len(chosen) > 2 * limit else 0.88)))
        chosen = set(sorted(chosen, key=lambda sequence: (-worth[sequence], len(sequence), sequence))[:size])
        runs = [[c for c in covers if len(c.sequence) == 1 or c.sequence in chosen] for covers in runs]
    use: dict[Sequence, float] = defaultdict(float)
    for covers in runs:
        for cover in _cheapest(covers)[0]:
            use[cover.sequence] += cover.cost
    return sorted(chosen, key=lambda sequence: (-use[sequence], sequence))


def steps_per_dispatch(profile: Profile, fused: set[Sequence]) -> float:
    """An estimate, which leaves out side entries."""
    corpus = _weigh([Sample(profile, 1, 1)])
    runs = zip(corpus.values(), _find_covers(corpus, fused))
    return 1 / sum(weights[cover.start] for weights, covers in runs for cover in _cheapest(covers)[0])


def write_parts(folder: Path, sequences: list[Sequence]) -> None:
    size = -(-len(sequences) // PARTS)
    for part in range(PARTS):
        rows = [f"FUSE{len(s)}({', '.join(s)})\n" for s in sequences[part * size : (part + 1) * size]]
        (folder / f"part_{part}.def").write_text("/* Written by scripts/fuse. */\n" + "".join(rows))
