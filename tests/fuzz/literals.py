"""Constant values of each type, drawn mostly from the edges where faults live."""

from __future__ import annotations

import random

from .model import ARRAY_LENGTH, Kind, Type

NODE_CLASSES = ("Node", "Branch", "Leaf")

_SPECIAL_REALS = ("NaN", "PositiveInfinity", "NegativeInfinity", "NegativeZero", "MaxValue", "Epsilon")
_REALS = (
    0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    0.1,
    255.5,
    -128.5,
    2.0**24,
    2.0**31,
    -(2.0**31),
    2.0**32,
    2.0**63,
)


def _integer(dice: random.Random, wanted: Type) -> int:
    edge = dice.choice((1, -1)) * 2 ** dice.choice((7, 8, 15, 16, 31, 32, 63, dice.randrange(64)))
    small = dice.randint(-8 * wanted.signed, 40)
    value: int = dice.choice(
        (small, small, dice.randint(-1, 2), edge + dice.randint(-1, 1), dice.getrandbits(64))
    )
    value &= (1 << wanted.bits) - 1
    return value - (1 << wanted.bits) if wanted.signed and value >> (wanted.bits - 1) else value


def integer_literal(wanted: Type, value: int) -> str:
    return str(value) if wanted.name == "int" and value >= 0 else f"(({wanted})({value}))"


def divisor(dice: random.Random, wanted: Type) -> str:
    """A constant by which division cannot throw."""
    value = _integer(dice, wanted)
    return integer_literal(wanted, 7 if value in (0, -1) else value)


def _real(dice: random.Random, wanted: Type) -> str:
    if dice.random() < 0.06:
        return f"{wanted}.{dice.choice(_SPECIAL_REALS)}"
    value = dice.choice(_REALS) if dice.random() < 0.4 else round(dice.uniform(-300, 300), 3)
    return f"({value!r}{wanted.name[0]})"


def construction(dice: random.Random, wanted: Type, parts: list[str]) -> str:
    """A new struct or object with these fields, or an array with these elements."""
    if wanted.kind is Kind.ARRAY:
        return f"(new {wanted} {{ {', '.join(parts)} }})"
    if wanted.kind is Kind.CLASS:
        return f"((Node)new {dice.choice(NODE_CLASSES)}({', '.join(parts)}))"
    if dice.random() < 0.5:
        return f"new {wanted}({', '.join(parts)})"
    fields = (f"{step[1:]} = {part}" for (step, _), part in zip(wanted.members, parts))
    return f"(new {wanted} {{ {', '.join(fields)} }})"


def part_types(wanted: Type) -> list[Type]:
    return [member for _, member in wanted.members] * (ARRAY_LENGTH if wanted.kind is Kind.ARRAY else 1)


def literal(dice: random.Random, wanted: Type) -> str:
    if wanted.kind is Kind.INTEGER:
        return integer_literal(wanted, _integer(dice, wanted))
    if wanted.kind is Kind.REAL:
        return _real(dice, wanted)
    if wanted.kind is Kind.BOOL:
        return dice.choice(("true", "false"))
    if wanted.kind is Kind.STRING:
        return dice.choice(('""', '"graft"', '"scion"', '"rootstock"', "((string)null)"))
    if wanted.kind is Kind.STRUCT and dice.random() < 0.15:
        return f"default({wanted})"
    return construction(dice, wanted, [literal(dice, part) for part in part_types(wanted)])
