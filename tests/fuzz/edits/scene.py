"""What all scenes are made of: names with identities, and edits."""

from __future__ import annotations

import enum
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

WORDS = (
    "amber bolt cedar drift ember fern gale heath iris jade kelp lark moss nova oak pike reed sage".split()
)

Item = TypeVar("Item")


@dataclass(eq=False)
class Name:
    word: str
    identity: int

    def __str__(self) -> str:
        return f"{self.word}_{self.identity}"


class Dice(random.Random):
    """Copies of a scene share it, so no identity or constant is given out twice."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.identities = itertools.count(1)
        self.last_constant = 1

    def __deepcopy__(self, _memo: object) -> Dice:
        return self

    def name(self) -> Name:
        return Name(self.choice(WORDS), next(self.identities))

    def rename(self, name: Name) -> list[Name]:
        name.word = self.choice([word for word in WORDS if word != name.word])
        return [name]

    def constant(self) -> int:
        self.last_constant += self.randint(1, 5)
        return self.last_constant

    def one_in(self, count: int) -> bool:
        return self.randrange(count) == 0

    def pick(self, items: Sequence[Item]) -> Item:
        if not items:
            raise Impossible
        return self.choice(items)

    def insert(self, items: list[Item], item: Item, first: int = 0) -> None:
        items.insert(self.randint(first, len(items)), item)

    def swap(self, items: list[Item]) -> None:
        first, second = self.sample(range(len(items)), 2)
        items[first], items[second] = items[second], items[first]


class Impossible(Exception):
    """The scene has nothing for this edit to work on, and is as it was."""


@dataclass(frozen=True)
class Kind:
    name: str
    apply: Callable[[Any], list[Name]]  # Edits a scene, and returns the things that it touched.
    works: int  # The least percentage that must go in with nothing to report.
    weight: int
    is_trial: bool  # It may well be refused, so it gets a build to itself, which the next does not follow.
    can_undo: bool


def edit(
    name: str, *, works: int, weight: int = 2, trial: bool = False, undo: bool = True
) -> Callable[[Callable[[Any], list[Name]]], Kind]:
    return lambda apply: Kind(name, apply, works, weight, trial, undo)


class Memory(enum.Enum):
    """How long a report excuses a thing that shows no difference so far."""

    # A delegate that was left with its body shows that only when its lambda is edited.
    UNTIL_IT_FOLLOWS_AN_EDIT = enum.auto()
    # What a coroutine shows depends on all that it has done.
    FOR_GOOD = enum.auto()


class Scene:
    """A namespace with a class Scene, which has those of the methods in Player.cs that it needs."""

    memory: ClassVar[Memory | None] = None

    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.focus: object = None

    def target(self, items: Sequence[Item]) -> Item:
        """Often the same as last time, since edits are hardest to follow where they meet."""
        again = [item for item in items if item is self.focus and self.dice.one_in(3)]
        self.focus = item = self.dice.pick(again or items)
        return item

    @classmethod
    def kinds(cls) -> list[Kind]:
        return [member for member in vars(cls).values() if isinstance(member, Kind)]

    def can_tell(self, kinds: Sequence[Kind]) -> bool:
        """False if these edits in one patch could leave the same text as others that mean something else."""
        return True

    def source(self) -> Iterator[str]:
        raise NotImplementedError

    def observations(self) -> Iterator[tuple[Name, list[Name]]]:
        """Each name under which something is shown, and the other things that it depends on."""
        raise NotImplementedError


def show(name: Name, value: object) -> str:
    return f'show("{name.identity}", {value});'


OBSERVE = "public static void Observe(object thing, Action<string, object> show)"
PLAY = "public static void Play(object thing, int n)"
MAKE = "public static object[] Make(int n)"
