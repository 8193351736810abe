"""The types, variables and methods that generated code can use."""

from __future__ import annotations

import dataclasses
import enum
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass, field

ARRAY_LENGTH = 8  # Of every array, so that a masked index is always in range.
INDEX = "#"  # Stands in a path until an index expression is made for it.


class Kind(enum.Enum):
    INTEGER = enum.auto()
    REAL = enum.auto()
    BOOL = enum.auto()
    STRING = enum.auto()
    STRUCT = enum.auto()
    CLASS = enum.auto()
    ARRAY = enum.auto()


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    kind: Kind
    bits: int = 0
    signed: bool = False
    members: tuple[tuple[str, Type], ...] = ()  # How each part is reached: ".F0", or "[#]".

    def __str__(self) -> str:
        return self.name

    @property
    def element(self) -> Type:
        return self.members[0][1]

    def paths(self, start: str) -> Iterator[tuple[str, Type]]:
        """All that can be reached inside a value of this type."""
        for step, member in self.members:
            yield start + step, member
            yield from member.paths(start + step)


def array_of(element: Type) -> Type:
    return Type(f"{element}[]", Kind.ARRAY, members=((f"[{INDEX}]", element),))


INT = Type("int", Kind.INTEGER, 32, True)
LONG = Type("long", Kind.INTEGER, 64, True)
INTEGERS = (
    INT,
    LONG,
    Type("sbyte", Kind.INTEGER, 8, True),
    Type("byte", Kind.INTEGER, 8),
    Type("short", Kind.INTEGER, 16, True),
    Type("ushort", Kind.INTEGER, 16),
    Type("char", Kind.INTEGER, 16),
    Type("uint", Kind.INTEGER, 32),
    Type("ulong", Kind.INTEGER, 64),
    Type("nint", Kind.INTEGER, 64, True),
    Type("nuint", Kind.INTEGER, 64),
)
FLOAT = Type("float", Kind.REAL, 32, True)
DOUBLE = Type("double", Kind.REAL, 64, True)
BOOL = Type("bool", Kind.BOOL)
STRING = Type("string", Kind.STRING)
NUMBERS = (*INTEGERS, FLOAT, DOUBLE)
SCALARS = (*NUMBERS, BOOL, STRING)


class Feature(enum.Flag):
    """Each method draws a few. Leaving the others out is what lets an optimizer get a grip on it."""

    NONE = 0
    CALLS = enum.auto()
    OBJECTS = enum.auto()  # Virtual, interface and generic calls, and boxing.
    EFFECTS = enum.auto()  # Assignments inside expressions.
    REFS = enum.auto()
    STATICS = enum.auto()
    LOOPS = enum.auto()
    JUMPS = enum.auto()
    HANDLERS = enum.auto()
    HOLDERS = enum.auto()  # Boxes, closures, unions and the like, used as variables.
    FAULTS = enum.auto()  # Operations that may throw.


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    assignable: bool = True  # Its parts always are.
    by_reference: bool = False  # As a parameter.


@dataclass(frozen=True)
class Method:
    name: str
    result: Type
    parameters: tuple[Variable, ...]

    def declaration(self) -> str:
        parameters = (f"{'ref ' * each.by_reference}{each.type} {each.name}" for each in self.parameters)
        return f"{self.result} {self.name}({', '.join(parameters)})"


@dataclass
class World:
    """One program's declarations. A body can call only what was added before it, so nothing recurses."""

    dice: random.Random
    types: list[Type] = field(default_factory=lambda: list(SCALARS))
    statics: list[Variable] = field(default_factory=list)
    helpers: list[Method] = field(default_factory=list)
    virtuals: list[Method] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def fresh_name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def of_kind(self, *kinds: Kind) -> list[Type]:
        return [each for each in self.types if each.kind in kinds]

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability


@dataclass(frozen=True)
class Scope:
    """What may be written at one point of a method."""

    features: Feature
    variables: tuple[Variable, ...]
    palette: tuple[Type, ...]  # The types that the method mostly works with.
    result: Type | None = None  # None where `return` is not allowed.
    exits: tuple[str, ...] = ()  # The break, continue and goto statements that are allowed.

    def declaring(self, *variables: Variable) -> Scope:
        return dataclasses.replace(self, variables=self.variables + variables)

    def leaving_by(self, *exits: str) -> Scope:
        return dataclasses.replace(self, exits=self.exits + exits)

    def allowing(self, features: Feature) -> Scope:
        return dataclasses.replace(self, features=self.features | features)

    def sealed(self) -> Scope:
        """The inside of a finally block."""
        return dataclasses.replace(self, result=None, exits=())
