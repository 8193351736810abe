"""Holds what a patched program showed against what the restarted builds did.

A difference is excused only if an edit in that patch touched something that the observation depends on, and
the report has a complaint that names such a thing. It then stays excused for as long as it lasts. Nothing
excuses an object that was made after the patch, or a delegate or coroutine that answers as another.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .objects import Objects
from .program import Build, Edit, Program
from .scene import Memory
from .statics import Statics

OUTCOMES = ("worked", "reported", "refused", "silent")
PLAYED = "played static's initializer"


class Key(NamedTuple):
    identity: int
    born: int  # The round in which the object was made, or -1 for a static.
    place: str  # Among those made with it.


@dataclass
class Round:
    """What Player.cs printed for one build."""

    is_refused: bool = False
    entries: list[tuple[str, str, str]] = field(default_factory=list)  # Outcome, name and reason.
    shown: defaultdict[Key, list[str]] = field(default_factory=lambda: defaultdict(list))
    played: set[int] = field(default_factory=set)
    thrown: list[str] = field(default_factory=list)

    def named(self, *outcomes: str) -> set[int]:
        return {each for outcome, name, _ in self.entries if outcome in outcomes for each in subject_of(name)}


def subject_of(name: str) -> set[int]:
    """The innermost thing that an entry names, if any: a member, and not the class around it."""
    return set(map(int, re.findall(r"[a-z]{2}_(\d+)", name.partition("(")[0])[-1:]))


def parse(output: str) -> dict[str, list[Round]]:
    """The rounds of each program that was played to its end."""
    programs: dict[str, list[Round]] = {}
    rounds: list[Round] = []
    for line in output.splitlines():
        match line.split("\t"):
            case ["round", status]:
                rounds.append(Round(status == "refused"))
            case ["entry", outcome, name, reason]:
                rounds[-1].entries.append((outcome, name, reason))
            case ["show", identity, born, place, value]:
                rounds[-1].shown[Key(int(identity), int(born), place)].append(value)
            case ["played", identity]:
                rounds[-1].played.add(int(identity))
            case ["threw", message]:
                rounds[-1].thrown.append(message)
            case ["end", name]:
                programs[name], rounds = rounds, []
    return programs


def speakers(values: list[str]) -> set[str]:
    return {found[0] for value in values if (found := re.match(r"\d+:", value))}


class Judge:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.inputs: dict[int, set[int]] = {}  # Also of what has been removed.
        self.touched: set[int] = set()  # By the edits between the live build and the next.
        self.played: set[int] = set()
        self.excused: set[Key] = set()
        self.last = Round()  # What was expected of the round before.
        self.outcomes: list[tuple[str, str]] = []  # For each edit: its kind, and one of OUTCOMES.
        self.faults: list[str] = []

    def judge(self, patched: list[Round], restarted: list[Round]) -> None:
        rounds = zip(self.program.builds, patched, restarted, strict=True)
        for number, (build, actual, expected) in enumerate(rounds):
            assert not expected.thrown, f"{self.program.name} throws on .NET: {expected.thrown}"
            wrong = self.judge_round(number, build, actual, expected)
            if wrong:
                self.faults += [f"build {number}", *self.explain(wrong, build, actual)]

    def judge_round(self, number: int, build: Build, actual: Round, expected: Round) -> dict[int, str]:
        """Returns what is wrong, by observation."""
        subjects = {subject for edit in build.edits for subject in edit.subjects}
        touched = self.touched | subjects
        # The build after a trial goes back on it.
        if actual.is_refused:
            self.touched = self.touched if build.is_trial else touched
            related = self.inputs_of(key for key, inputs in self.inputs.items() if inputs & touched)
            if not actual.named("Refused") & (touched | related):
                self.faults.append(f"build {number} is refused for nothing that was edited: {actual.entries}")
        else:
            self.touched = subjects if build.is_trial else set()
            self.inputs.update(build.inputs)

        named = actual.named("NoEffect", "RunsOldCode", "Warning")
        told = {key for key, inputs in self.inputs.items() if inputs & named and inputs & touched}
        differing = {key for key in expected.shown if actual.shown.get(key) != expected.shown[key]}
        news = {key for key in differing if not self.follows_from_excused(key)}
        wrong = {}
        for key in differing:
            seen, wanted = actual.shown.get(key, []), expected.shown[key]
            is_excused = key not in news or (key.identity in told and key.born < number)
            if not is_excused or speakers(seen) != speakers(wanted):
                made = f", of round {key.born}" * (key.born >= 0)
                wrong[key.identity] = f"{key.identity}{made}: expected {wanted}, got {seen}"
        kept = self.kept_despite_edits(build, actual)
        for each in kept - told:
            wrong.setdefault(each, f"{each} keeps its value, and the report does not say so")

        for edit in build.edits:
            is_played = edit.kind is Statics.retune and edit.subjects <= self.played
            outcome = self.outcome_of(edit, actual, set(wrong), kept | {key.identity for key in news})
            self.outcomes.append((PLAYED if is_played else edit.kind.name, outcome))
        self.excused = differing | set(self.latent(number, build, expected, told))
        self.last = expected
        self.played |= expected.played
        return wrong

    def kept_despite_edits(self, build: Build, actual: Round) -> set[int]:
        """State outranks an edited initializer on both sides, so only the report shows that it was seen."""
        state = {Statics.retune: self.played, Objects.retune: {key.identity for key in self.last.shown}}
        kept = {each for edit in build.edits for each in edit.subjects & state.get(edit.kind, set())}
        return set() if actual.is_refused else kept & build.inputs.keys()

    def follows_from_excused(self, key: Key) -> bool:
        return any(key._replace(identity=each) in self.excused for each in self.inputs[key.identity])

    def latent(self, number: int, build: Build, expected: Round, told: set[int]) -> Iterator[Key]:
        """What has been reported, and may differ only later."""
        for key in expected.shown:
            memory = build.memories.get(key.identity)
            is_as_before = self.last.shown.get(key, [])[-1:] == expected.shown[key][:1]
            is_kept = key in self.excused and (memory is Memory.FOR_GOOD or is_as_before)
            if memory and (is_kept or (key.identity in told and key.born < number)):
                yield key
        unseen = self.inputs.keys() - {key.identity for key in expected.shown}
        for key in (Key(identity, -1, "") for identity in unseen):
            if key.identity in told or key in self.excused:
                yield key

    def inputs_of(self, observations: Iterable[int]) -> set[int]:
        return {each for observation in observations for each in self.inputs[observation]}

    def outcome_of(self, edit: Edit, actual: Round, wrong: set[int], differing: set[int]) -> str:
        """A complaint about an edit counts against it even if nothing differs."""
        if actual.is_refused:
            return "refused"
        if edit.subjects & self.inputs_of(wrong):
            return "silent"
        is_reported = edit.subjects & (self.inputs_of(differing) | actual.named("NoEffect", "RunsOldCode"))
        return "reported" if is_reported else "worked"

    def explain(self, wrong: dict[int, str], build: Build, actual: Round) -> Iterator[str]:
        involved = self.inputs_of(wrong)
        for edit in build.edits:
            if edit.subjects & involved:
                yield f"  edit: {edit.kind.name} {sorted(edit.subjects)}"
        yield from (f"  {text}" for text in [*wrong.values(), *actual.thrown[:1]])
        for outcome, name, reason in actual.entries:
            if subject_of(name) & involved:
                yield f"  report: {outcome} {name}: {reason}"
