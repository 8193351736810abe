"""Unusual homes for a value. Each is declared, used like any variable by some statements, and observed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .expressions import ANY, NUMERIC, Expressions
from .model import FLOAT, INDEX, INTEGERS, Kind, Type, Variable

VALUES = (*NUMERIC, Kind.BOOL, Kind.STRUCT)


@dataclass(frozen=True)
class Holder:
    before: str
    variables: list[Variable]
    after: str


def _whole(name: str, *members: tuple[str, Type]) -> Variable:
    """It has a type of its own, so only its members are ever used."""
    return Variable(name, Type("holder", Kind.STRUCT, members=members), assignable=False)


def box(sub: Expressions, name: str) -> Holder:
    held = sub.pick_type(*VALUES)
    inside = Variable(f"Unsafe.Unbox<{held}>({name})", held)
    return Holder(f"object {name} = {sub.operand(held)};", [inside], f"Sum.Add(({held}){name});")


def cell(sub: Expressions, name: str) -> Holder:
    held = sub.pick_type(*ANY)
    first = f"Cell<{held}> {name} = new({sub.operand(held)}), {name}b = {name};"
    escape = sub.one_of(name, name, f"Opaque({name})")
    return Holder(
        first,
        [_whole(name, (".Value", held)), _whole(f"{name}b", (".Value", held))],
        f"Sum.Add({escape}.Value);",
    )


def captured(sub: Expressions, name: str) -> Holder:
    held = sub.pick_type(*NUMERIC)
    step = f"({held})({name} + 1)"
    reader = sub.one_of(
        f"Func<{held}> {name}f = () => {name} = {step};", f"{held} {name}f() => {name} = {step};"
    )
    variables = [Variable(name, held), Variable(f"{name}f()", held, assignable=False)]
    return Holder(f"{held} {name} = {sub.operand(held)}; {reader}", variables, f"Sum.Add({name}f());")


def sequence(sub: Expressions, name: str) -> Holder:
    held = sub.pick_type(*VALUES)
    first, step = sub.world.dice.choice(
        (
            (f"Eight<{held}> {name} = default;", f"[(int)({INDEX}) & 7]"),
            (f"var {name} = new {held}[2, 8];", f"[1, (int)({INDEX})]"),
            (f"var {name} = new {held}[10].AsSpan(2);", f"[(int)({INDEX})]"),
        )
    )
    return Holder(first, [_whole(name, (step, held))], f"foreach (var {name}e in {name}) Sum.Add({name}e);")


def pair(sub: Expressions, name: str) -> Holder:
    left, right = sub.pick_type(*ANY), sub.pick_type(*ANY)
    first = f"({left}, {right}) {name} = ({sub.operand(left)}, {sub.operand(right)}), {name}b = {name};"
    variables = [_whole(each, (".Item1", left), (".Item2", right)) for each in (name, f"{name}b")]
    return Holder(first, variables, f"Sum.Add({name}.Item1); {name} = {name}b; Sum.Add({name}.Item2);")


def punned(sub: Expressions, name: str) -> Holder:
    """A part of an integer, as a narrower one or one of the other sign."""
    whole = sub.pick_type(Kind.INTEGER)
    part = sub.world.dice.choice([each for each in INTEGERS if each.bits <= whole.bits])
    position = sub.world.dice.randrange(whole.bits // part.bits)
    address = f"Unsafe.Add(ref Unsafe.As<{whole}, {part}>(ref {sub.place(whole)}), {position})"
    return Holder(f"ref {part} {name} = ref {address};", [Variable(name, part)], f"Sum.Add({name}++);")


def union(sub: Expressions, name: str) -> Holder:
    members = [(f".{each.name.capitalize()}", each) for each in INTEGERS[:6]]
    return Holder(f"Union {name} = default;", [_whole(name, *members)], f"Sum.Add(Id({name}).Long);")


def vector(sub: Expressions, name: str) -> Holder:
    lanes = "XYZW"[: sub.world.dice.randint(2, 4)]
    made = [f"new Vector{len(lanes)}({', '.join(sub.operand(FLOAT) for _ in lanes)})" for _ in range(2)]
    first = f"var {name} = {made[0]} {sub.one_of(*'+-*/')} {made[1]};"
    last = f"{name} = {sub.one_of('', 'Opaque')}(-{name}) {sub.one_of(*'+*')} {name} * {sub.value(FLOAT)};"
    observations = " ".join(f"Sum.Add({name}.{lane});" for lane in lanes)
    return Holder(first, [_whole(name, *((f".{lane}", FLOAT) for lane in lanes))], f"{last} {observations}")


HOLDERS: list[Callable[[Expressions, str], Holder]] = [
    box,
    cell,
    captured,
    sequence,
    pair,
    punned,
    union,
    vector,
]
