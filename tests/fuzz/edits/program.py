"""The successive builds of one program, and what was done to each."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import dataclass

from .coroutines import Coroutines
from .enums import Enums
from .lambdas import Lambdas
from .objects import Objects
from .records import Records
from .scene import Dice, Impossible, Kind, Memory, Scene
from .statics import Statics

SCENES: list[type[Scene]] = [Statics, Statics, Objects, Objects, Lambdas, Lambdas, Coroutines, Enums, Records]
PATCHES = 6
UNDO = Kind("undo", lambda _: [], works=40, weight=0, is_trial=False, can_undo=False)
USINGS = "using System; using System.Collections.Generic; using System.Linq; using System.Threading.Tasks;"


@dataclass(frozen=True)
class Edit:
    kind: Kind
    subjects: frozenset[int]


@dataclass(frozen=True)
class Build:
    source: str
    edits: list[Edit]  # Since the last build that was not a trial.
    inputs: dict[int, set[int]]  # By observation: the things that it depends on, itself included.
    memories: dict[int, Memory]

    @property
    def is_trial(self) -> bool:
        return any(edit.kind.is_trial for edit in self.edits)


def indented(lines: Iterator[str]) -> Iterator[str]:
    depth = 0
    for line in lines:
        depth -= line == "}"
        yield "    " * depth + line
        depth += line.endswith("{")


class Program:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.name = f"Game{seed}"
        self.dice = dice = Dice(seed)
        self.is_debug = dice.one_in(2)
        self.scenes = [dice.choice(SCENES)(dice) for _ in range(dice.choice((1, 2, 3, 3)))]
        self.undo: dict[int, tuple[Scene, list[Edit]]] = {}  # By scene: as it was before its last edits.
        self.builds = [self.build(self.scenes, [])]
        while len(self.builds) <= PATCHES:
            build = self.trial() or self.patch()
            if build.edits:
                self.builds.append(build)

    def build(self, scenes: list[Scene], edits: list[Edit]) -> Build:
        lines = [f"// {'Debug' if self.is_debug else 'Release'}", USINGS]
        inputs, memories = {}, {}
        for number, scene in enumerate(scenes):
            lines += indented(iter([f"namespace Part{number} {{", *scene.source(), "}"]))
            for name, others in scene.observations():
                inputs[name.identity] = {each.identity for each in (name, *others)}
                if scene.memory:
                    memories[name.identity] = scene.memory
        return Build("\n".join(lines) + "\n", edits, inputs, memories)

    def draw(self, scene: Scene) -> Kind:
        return self.dice.choices(scene.kinds(), [kind.weight for kind in scene.kinds()])[0]

    @staticmethod
    def apply(kind: Kind, scene: Scene) -> list[Edit]:
        try:
            return [Edit(kind, frozenset(name.identity for name in kind.apply(scene)))]
        except Impossible:
            return []

    def trial(self) -> Build | None:
        kind = self.draw(scene := self.dice.choice(self.scenes))
        if not kind.is_trial:
            return None
        changed = copy.deepcopy(scene)
        edits = self.apply(kind, changed)
        return self.build([changed if each is scene else each for each in self.scenes], edits)

    def edit_scene(self, number: int) -> list[Edit]:
        scene = self.scenes[number]
        if number in self.undo and self.dice.one_in(10):
            self.scenes[number], edits = self.undo.pop(number)
            return [Edit(UNDO, frozenset().union(*(edit.subjects for edit in edits)))]
        before, edits = copy.deepcopy(scene), []
        for _ in range(self.dice.choice((1, 1, 2, 2, 3, 4))):
            kind = self.draw(scene)
            if not kind.is_trial and scene.can_tell([kind, *(edit.kind for edit in edits)]):
                edits += self.apply(kind, scene)
        if list(scene.source()) == list(before.source()):
            self.scenes[number] = before
            return []
        self.undo[number] = before, edits
        if not all(edit.kind.can_undo for edit in edits):
            del self.undo[number]
        return edits

    def patch(self) -> Build:
        edits = [edit for number in range(len(self.scenes)) for edit in self.edit_scene(number)]
        return self.build(self.scenes, edits)

    def count_edits(self) -> int:
        return sum(len(build.edits) for build in self.builds)
