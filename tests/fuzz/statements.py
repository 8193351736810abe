"""Random statements. Every loop has a counter that its body cannot assign, so every method ends."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .expressions import ANY, Expressions
from .holders import HOLDERS
from .model import ARRAY_LENGTH, BOOL, INDEX, INT, LONG, Feature, Kind, Scope, Type, Variable, World

Lines = list[str]

CAUGHT = (
    "Stop",
    "ArithmeticException",
    "OverflowException",
    "DivideByZeroException",
    "IndexOutOfRangeException",
    "SystemException",
)


def braced(lines: Lines) -> Lines:
    return ["{", *(f"    {line}" for line in lines), "}"]


@dataclass(frozen=True)
class Statements:
    world: World
    scope: Scope
    depth: int

    @property
    def expressions(self) -> Expressions:
        return Expressions(self.world, self.scope, self.world.dice.choice((1, 2, 2, 3)))

    def within(self, scope: Scope) -> Statements:
        return Statements(self.world, scope, self.depth)

    def sequence(self, count: int) -> Lines:
        forms = [
            (weight, make)
            for weight, needs, nests, make in FORMS
            if needs in self.scope.features and (self.depth > 0 or not nests)
        ]
        chosen = self.world.dice.choices(
            [make for _, make in forms], [weight for weight, _ in forms], k=count
        )
        return [line for make in chosen for line in make(self)]

    def nested(self, scope: Scope | None = None) -> Lines:
        return Statements(self.world, scope or self.scope, self.depth - 1).sequence(
            self.world.dice.randint(1, 3)
        )

    def counter(self) -> tuple[str, Scope]:
        """A new counter's name, and the scope of a loop's body that can read it."""
        variable = Variable(self.world.fresh_name("i"), INT, assignable=False)
        return variable.name, self.scope.declaring(variable).leaving_by("break", "continue")

    def assignment(self) -> Lines:
        return [f"{self.expressions.assignment(self.expressions.pick_type(*ANY))};"]

    def observation(self) -> Lines:
        return [f"Sum.Add({self.expressions.value(self.expressions.pick_type(*ANY))});"]

    def swap(self) -> Lines:
        swapped = self.expressions.pick_type(*ANY)
        left, right = self.expressions.place(swapped), self.expressions.place(swapped)
        return [
            self.expressions.one_of(
                f"Swap(ref {left}, ref {right});", f"({left}, {right}) = ({right}, {left});"
            )
        ]

    def early_exit(self) -> Lines:
        exits = list(self.scope.exits)
        if self.scope.result and self.world.chance(0.3):
            exits.append(f"return {self.expressions.operand(self.scope.result)}")
        if not exits:
            return self.assignment()
        return [f"if ({self.expressions.value(BOOL)}) {self.world.dice.choice(exits)};"]

    def throw(self) -> Lines:
        return [f"if ({self.expressions.value(BOOL)}) throw new Stop({self.expressions.operand(INT)});"]

    def branch(self) -> Lines:
        lines = [f"if ({self.expressions.value(BOOL)})", *braced(self.nested())]
        return lines + ["else", *braced(self.nested())] if self.world.chance(0.5) else lines

    def switch(self) -> Lines:
        lines = []
        stride, start = self.world.dice.choice(((1, 0), (1, 0), (1, -3), (1000, 0)))
        for number in sorted(self.world.dice.sample(range(8), self.world.dice.randint(2, 5))):
            lines += [f"case {number * stride + start}:", *braced([*self.nested(), "break;"])]
        if self.world.chance(0.5):
            lines += ["default:", *braced([*self.nested(), "break;"])]
        selector = self.expressions.value(self.world.dice.choice((INT, INT, LONG)))
        return [f"switch (({selector} & 7) * {stride} + {start})", *braced(lines)]

    def local(self) -> Lines:
        variable = Variable(self.world.fresh_name("t"), self.expressions.pick_type(*ANY))
        first = f"{variable.type} {variable.name} = {self.expressions.operand(variable.type)};"
        return braced([first, *self.nested(self.scope.declaring(variable))])

    def alias(self) -> Lines:
        variable = Variable(self.world.fresh_name("r"), self.expressions.pick_type(*ANY))
        first = f"ref {variable.type} {variable.name} = ref {self.expressions.place(variable.type)};"
        return braced([first, *self.nested(self.scope.declaring(variable, variable))])

    def holder(self) -> Lines:
        made = self.world.dice.choice(HOLDERS)(self.expressions, self.world.fresh_name("h"))
        inside = self.within(self.scope.declaring(*made.variables * 4))
        return braced([made.before, *inside.nested(), *inside.nested(), made.after])

    def counted_loop(self) -> Lines:
        name, inside = self.counter()
        bound = self.expressions.one_of(
            str(self.world.dice.randint(1, 6)), f"({self.within(inside).expressions.value(INT)} & 7)"
        )
        body = braced(self.nested(inside))
        style = self.world.dice.randrange(4)
        if style == 0:
            return braced([f"int {name} = 0;", "do", *body, f"while (++{name} < {bound});"])
        if style == 1:
            return braced(
                [f"int {name} = 5;", f"while ({name}-- > 0 && {self.expressions.value(BOOL)})", *body]
            )
        return [
            f"for (int {name} = 0; {name} < {bound}; {name} += {self.expressions.one_of(*'1112')})",
            *body,
        ]

    def array_loop(self) -> Lines:
        """The shapes from which an optimizer drops range checks, and near misses of them."""
        array = self.expressions.pick_type(Kind.ARRAY)
        name, inside = self.counter()
        # With a type of its own it is only ever indexed, so it can as well be a span.
        view = Type("view", Kind.ARRAY, members=((f"[(int)({INDEX})]", array.element),))
        items = Variable(self.world.fresh_name("a"), view, assignable=False)
        holder = self.expressions.one_of(array.name, array.name, f"Span<{array.element}>")
        slip = self.expressions.one_of(" + 1", " - 1") if self.expressions.risks(0.3) else ""
        element = Variable(f"{items.name}[{name}{slip}]", array.element)
        header = self.expressions.one_of(
            f"int {name} = 0; {name} < {items.name}.Length; {name}++",
            f"int {name} = {items.name}.Length - 1; {name} >= 0; {name}--",
            f"int {name} = 1; {name} < {ARRAY_LENGTH + self.expressions.risks(0.3)}; {name} += 1",
        )
        body = self.within(inside.declaring(items, element, element))
        lines = [*body.nested(), f"{element.name} = {body.expressions.value(array.element)};"]
        return braced(
            [f"{holder} {items.name} = {self.expressions.value(array)};", f"for ({header})", *braced(lines)]
        )

    def forward_jump(self) -> Lines:
        label = self.world.fresh_name("after")
        return [*braced(self.nested(self.scope.leaving_by(f"goto {label}"))), f"{label}: ;"]

    def loop_with_two_entries(self) -> Lines:
        count, top, middle = (self.world.fresh_name(stem) for stem in ("n", "top", "middle"))
        lines = [f"int {count} = 3;", f"if ({self.expressions.value(BOOL)}) goto {middle};"]
        lines += [f"{top}:", *braced(self.nested()), f"{middle}:", *braced(self.nested())]
        return braced([*lines, f"if (--{count} > 0) goto {top};"])

    def catch_clause(self, condition: str = "") -> Lines:
        name = self.world.fresh_name("e")
        caught = "Exception" if self.world.chance(0.7) else self.world.dice.choice(CAUGHT)
        lines = [f"Sum.Add({name});", *self.nested()]
        if self.world.chance(0.15):
            lines.append(f"if ({self.expressions.value(BOOL)}) throw;")
        return [f"catch ({caught} {name}){condition}", *braced(lines)]

    def protected(self) -> Lines:
        risky = self.within(self.scope.allowing(Feature.FAULTS))
        lines = ["try", *braced(risky.nested() + Statements(self.world, risky.scope, 0).sequence(2))]
        for _ in range(self.world.dice.choice((0, 0, 0, 1, 1, 2))):
            lines += self.catch_clause(f" when (Counted({risky.expressions.value(BOOL)}))")
        catches = self.world.chance(0.85)
        if catches:
            lines += self.catch_clause()
        if not catches or self.world.chance(0.3):
            lines += ["finally", *braced(self.nested(self.scope.sealed()))]
        return lines


# Weight, what the method must allow, whether the statement holds others, and its maker.
FORMS: list[tuple[int, Feature, bool, Callable[[Statements], Lines]]] = [
    (30, Feature.NONE, False, Statements.assignment),
    (6, Feature.NONE, False, Statements.observation),
    (2, Feature.REFS, False, Statements.swap),
    (5, Feature.JUMPS, False, Statements.early_exit),
    (3, Feature.FAULTS, False, Statements.throw),
    (7, Feature.NONE, True, Statements.branch),
    (2, Feature.NONE, True, Statements.local),
    (2, Feature.JUMPS, True, Statements.switch),
    (2, Feature.JUMPS, True, Statements.forward_jump),
    (3, Feature.REFS, True, Statements.alias),
    (7, Feature.HOLDERS, True, Statements.holder),
    (6, Feature.LOOPS, True, Statements.counted_loop),
    (3, Feature.LOOPS, True, Statements.array_loop),
    (1, Feature.LOOPS | Feature.JUMPS, True, Statements.loop_with_two_entries),
    (9, Feature.HANDLERS, True, Statements.protected),
]
