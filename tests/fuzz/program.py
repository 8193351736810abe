"""A whole program: random types, helpers and virtual methods, then the methods under test."""

from __future__ import annotations

import dataclasses
import random
from pathlib import Path

from .expressions import Expressions
from .literals import NODE_CLASSES, literal
from .model import INT, NUMBERS, SCALARS, Feature, Kind, Method, Scope, Type, Variable, World, array_of
from .statements import Lines, Statements, braced

METHODS_PER_PROGRAM = 100
CALLS_PER_METHOD = 5

# What is called from everywhere stays small enough to inline and cheap enough for nested loops.
SMALL_FEATURES = Feature.CALLS | Feature.EFFECTS | Feature.REFS | Feature.STATICS | Feature.JUMPS


def declare_types(world: World) -> None:
    dice = world.dice

    def fields(count: int, choices: list[Type]) -> tuple[tuple[str, Type], ...]:
        return tuple((f".F{number}", dice.choice(choices)) for number in range(count))

    for number, count in enumerate((1, 2, 3, 3, 5)):
        alike = [dice.choice(NUMBERS)] * 40 if world.chance(0.3) else []
        choices = [*SCALARS, *alike, *world.of_kind(Kind.STRUCT)[:3] * 2]
        world.types.append(Type(f"S{number}", Kind.STRUCT, members=fields(count, choices)))
    structs = world.of_kind(Kind.STRUCT)
    node = Type("Node", Kind.CLASS, members=fields(4, [INT, *SCALARS, *structs]))
    elements = dict.fromkeys([INT, *dice.sample(NUMBERS, 4), dice.choice(structs[:3]), node])
    world.types += [node, *map(array_of, elements)]
    world.statics = [Variable(f"static{number}", each) for number, each in enumerate(world.types)]


def draw_features(world: World, offered: Feature) -> Feature:
    features = Feature.NONE
    for each in Feature:
        if each in offered and world.chance(0.12 if each is Feature.FAULTS else 0.5):
            features |= each
    return features


def draw_palette(world: World) -> tuple[Type, ...]:
    return (
        INT,
        *world.dice.choices(NUMBERS, k=2),
        *world.dice.choices(world.types, k=world.dice.randint(0, 3)),
    )


def draw_method(world: World, name: str, palette: tuple[Type, ...], references: bool) -> Method:
    types = [INT, *world.dice.choices(palette, k=world.dice.randint(0, 3))]
    world.dice.shuffle(types)
    parameters = (
        Variable(f"p{number}", each, by_reference=references and world.chance(0.25))
        for number, each in enumerate(types)
    )
    return Method(name, world.dice.choice(palette), tuple(parameters))


def small_body(world: World, method: Method, offered: Feature, *context: Variable) -> Lines:
    variables = (*method.parameters, *context)
    palette = (method.result, *(each.type for each in variables))
    scope = Scope(draw_features(world, offered), variables, palette, method.result)
    lines = Statements(world, scope, world.dice.choice((0, 0, 1))).sequence(world.dice.randint(0, 2))
    return braced([*lines, f"return {Expressions(world, scope, 2).value(method.result)};"])


def helpers(world: World, count: int, offered: Feature) -> Lines:
    lines, methods = [], []
    for _ in range(count):
        methods.append(draw_method(world, world.fresh_name("Help"), draw_palette(world), references=True))
        hint = world.dice.choice((None, None, None, "AggressiveInlining", "NoInlining"))
        lines += [f"[MethodImpl(MethodImplOptions.{hint})]"] if hint else []
        lines += [f"public static {methods[-1].declaration()}", *small_body(world, methods[-1], offered)]
    world.helpers += methods
    return lines


def constructor(name: str, owner: Type) -> tuple[str, list[str]]:
    """A constructor's heading, and the fields for which it takes values."""
    fields = [step[1:] for step, _ in owner.members]
    parameters = ", ".join(f"{member} {step[1:]}" for step, member in owner.members)
    return f"public {name}({parameters})", fields


def thing(world: World, owner: Type, name: str, base: str | None = None) -> Lines:
    """A struct or class that implements IThing, or overrides some of what its base implements."""
    heading, fields = constructor(name, owner)
    is_class = owner.kind is Kind.CLASS
    modifier = "override " if base else "virtual " * is_class
    if base:
        lines = [f"{heading} : base({', '.join(fields)}) {{ }}"]
    else:
        lines = [f"public {member} {step[1:]};" for step, member in owner.members]
        lines += [heading, *braced([f"this.{each} = {each};" for each in fields])]
    if is_class:
        lines.append(
            f"public {modifier}T Choose<T>(T a, T b) => {world.dice.choice(('a', 'b', 'Counted(a)'))};"
        )
    this = Variable("this", owner, assignable=not is_class)
    for method in world.virtuals:
        if not base or world.chance(0.7):
            lines += [
                f"public {modifier}{method.declaration()}",
                *small_body(world, method, SMALL_FEATURES, this),
            ]
    keyword = "struct" if not is_class else "sealed class" if name == NODE_CLASSES[-1] else "class"
    return [f"{keyword} {name} : {base or 'IThing'}", *braced(lines)]


def things(world: World) -> Lines:
    for number in range(3):
        method = draw_method(world, f"Virtual{number}", draw_palette(world), references=True)
        world.virtuals.append(dataclasses.replace(method, result=world.dice.choice((INT, *NUMBERS))))
    lines = ["interface IThing", *braced([f"{method.declaration()};" for method in world.virtuals])]
    for struct in world.of_kind(Kind.STRUCT):
        lines += thing(world, struct, struct.name)
    for name, base in zip(NODE_CLASSES, (None, *NODE_CLASSES)):
        lines += thing(world, world.of_kind(Kind.CLASS)[0], name, base)
    return lines


def constrained_call(method: Method) -> str:
    parameters = method.declaration().partition("(")[2]
    arguments = ", ".join(f"{'ref ' * each.by_reference}{each.name}" for each in method.parameters)
    heading = f"static {method.result} Constrained{method.name}<T>(ref T thing, {parameters}"
    return f"{heading} where T : IThing => thing.{method.name}({arguments});"


def observer(observed: Type) -> str:
    """The overload of Sum.Add for one type, beyond those of the prelude."""
    if observed.kind is Kind.ARRAY:
        body = "foreach (var item in value) Add(item);"
    elif observed.members:
        body = " ".join(f"Add(value{step});" for step, _ in observed.members)
    else:
        body = "Add((long)value);"
    guard = "if (value == null) return; " * (observed.kind in (Kind.ARRAY, Kind.CLASS))
    return f"public static void Add({observed} value) {{ {guard}{body} }}"


def method_under_test(world: World, name: str) -> tuple[Lines, str]:
    """The method, and the statement of Main that runs it."""
    palette = draw_palette(world)
    method = draw_method(world, name, palette, references=False)
    types = [*palette, *world.dice.choices(palette, k=world.dice.randint(0, 4))]
    variables = [Variable(f"v{number}", each) for number, each in enumerate(types)]
    features = draw_features(world, ~Feature.NONE)
    scope = Scope(features, (*method.parameters, *variables), palette, method.result)

    start = Expressions(world, Scope(Feature.NONE, method.parameters, palette), 1)
    lines = [f"{each.type} {each.name} = {start.operand(each.type)};" for each in variables]
    lines += Statements(world, scope, world.dice.randint(1, 3)).sequence(world.dice.randint(3, 8))
    # A few stay unobserved, which makes dead code.
    lines += [f"Sum.Add({each.name});" for each in scope.variables if world.chance(0.9)]
    lines.append(f"return {Expressions(world, scope, 2).value(method.result)};")

    calls = [
        f"() => Sum.Add({name}({', '.join(literal(world.dice, each.type) for each in method.parameters)}))"
        for _ in range(CALLS_PER_METHOD)
    ]
    heading = ["[MethodImpl(MethodImplOptions.NoInlining)]", f"static {method.declaration()}"]
    return [*heading, *braced(lines)], f'Report(only, "{name}", {", ".join(calls)});'


def generate(seed: int) -> str:
    world = World(random.Random(seed))
    declare_types(world)
    members = [f"public static {each.type} {each.name};" for each in world.statics]
    resets = [f"{each.name} = {literal(world.dice, each.type)};" for each in world.statics]
    members += ["public static void ResetStatics()", *braced(resets)]
    observations = [f"Sum.Add({each.name});" for each in world.statics]
    members += ["public static void ObserveStatics()", *braced(observations)]

    members += helpers(world, 25, SMALL_FEATURES)
    lines = things(world)
    members += map(constrained_call, world.virtuals)
    members += helpers(world, 15, SMALL_FEATURES | Feature.OBJECTS | Feature.HANDLERS)

    reports = []
    for number in range(METHODS_PER_PROGRAM):
        method, report = method_under_test(world, f"Method{number}")
        members += method
        reports.append(report)
    members += ["static void Main(string[] only)", *braced(reports)]

    in_prelude = ("long", "ulong", "float", "double", "bool", "string")
    observers = [observer(each) for each in world.types if each.name not in in_prelude]
    lines += ["static partial class Sum", *braced(observers), "static class Program", *braced(members)]
    return "\n".join([Path(__file__).with_name("Prelude.cs").read_text(), *lines, ""])
