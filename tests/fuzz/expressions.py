"""Random expressions of a wanted type.

Only `operand` may be a compile-time constant, and no operator gets two of them: the C# compiler would
fold the operation, or refuse it for overflowing. Nothing depends on the bits of a NaN.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from . import literals
from .model import ARRAY_LENGTH, BOOL, DOUBLE, FLOAT, INDEX, INT, INTEGERS, LONG, NUMBERS, STRING
from .model import Feature, Kind, Method, Scope, Type, World

NUMERIC = (Kind.INTEGER, Kind.REAL)
ANY = tuple(Kind)


@dataclass(frozen=True)
class Expressions:
    world: World
    scope: Scope
    depth: int

    @property
    def inner(self) -> Expressions:
        return Expressions(self.world, self.scope, self.depth - 1)

    def one_of(self, *texts: str) -> str:
        return self.world.dice.choice(texts)

    def risks(self, probability: float) -> bool:
        return Feature.FAULTS in self.scope.features and self.world.chance(probability)

    def pick_type(self, *kinds: Kind) -> Type:
        near = [each for each in self.scope.palette if each.kind in kinds]
        return self.world.dice.choice(
            near if near and self.world.chance(0.85) else self.world.of_kind(*kinds)
        )

    def value(self, wanted: Type) -> str:
        if self.depth > 0 and self.world.chance(0.85):
            forms = [
                form for form in FORMS if wanted.kind in form.kinds and form.needs in self.scope.features
            ]
            chosen = self.world.dice.choices(forms, [form.weight for form in forms])[0]
            if text := chosen.make(self.inner, wanted):
                return text
        if path := self._path(wanted, assignable=False):
            return path
        if wanted.kind in (*NUMERIC, Kind.BOOL) and (source := self._path(INT, assignable=False)):
            return f"({source} % 3 == 0)" if wanted is BOOL else f"(({wanted})({source}))"
        return f"Id({literals.literal(self.world.dice, wanted)})"

    def operand(self, wanted: Type) -> str:
        return literals.literal(self.world.dice, wanted) if self.world.chance(0.3) else self.value(wanted)

    def pair(self, wanted: Type) -> tuple[str, str]:
        first, second = self.value(wanted), self.operand(wanted)
        return (second, first) if self.world.chance(0.2) else (first, second)

    def place(self, wanted: Type) -> str:
        """Something that can be assigned to, or passed by reference."""
        if self.depth > 0 and Feature.REFS in self.scope.features and self.world.chance(0.12):
            test, left, right = self.inner.value(BOOL), self.inner.place(wanted), self.inner.place(wanted)
            return self.one_of(
                f"({test} ? ref {left} : ref {right})", f"Pick({test}, ref {left}, ref {right})"
            )
        if path := self._path(wanted, assignable=True):
            return path
        return next(each.name for each in self.world.statics if each.type is wanted)

    def index(self) -> str:
        if self.depth <= 0 or self.world.chance(0.4):
            return str(self.world.dice.randrange(ARRAY_LENGTH))
        if self.risks(0.2):
            return f"{self.inner.value(self.world.dice.choice((INT, LONG)))} % {ARRAY_LENGTH + 2}"
        return f"{self.inner.value(INT)} & {ARRAY_LENGTH - 1}"

    def _path(self, wanted: Type, assignable: bool) -> str | None:
        roots = list(self.scope.variables)
        if Feature.STATICS in self.scope.features and self.world.chance(0.3):
            roots += self.world.statics
        found = [root.name for root in roots if root.type is wanted and (root.assignable or not assignable)]
        parts = [path for root in roots for path, part in root.type.paths(root.name) if part is wanted]
        if parts and (not found or self.world.chance(0.4)):
            found = parts
        return self.world.dice.choice(found).replace(INDEX, self.index()) if found else None

    def arguments(self, method: Method) -> str:
        return ", ".join(
            f"ref {self.place(each.type)}" if each.by_reference else self.operand(each.type)
            for each in method.parameters
        )

    def assignment(self, wanted: Type) -> str:
        place = self.place(wanted)
        if wanted.kind not in NUMERIC or self.world.chance(0.5):
            return f"{place} = {self.operand(wanted)}"
        if self.world.chance(0.25):
            return self.one_of(f"{place}++", f"{place}--", f"++{place}", f"--{place}")
        if wanted.kind is Kind.REAL:
            return f"{place} {self.one_of('+', '-', '*', '/')}= {self.operand(wanted)}"
        if self.world.chance(0.15):
            return f"{place} {self.one_of('<<', '>>', '>>>')}= {self.operand(INT)}"
        return f"{place} {self.one_of('+', '+', '-', '*', '^', '|', '&')}= {self.operand(wanted)}"


Maker = Callable[[Expressions, Type], str | None]  # None if the form has nothing to offer for that type.


@dataclass(frozen=True)
class Form:
    make: Maker
    weight: int
    kinds: tuple[Kind, ...]
    needs: Feature


FORMS: list[Form] = []


def form(weight: int, *kinds: Kind, needs: Feature = Feature.NONE) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        FORMS.append(Form(make, weight, kinds, needs))
        return make

    return register


@form(24, *NUMERIC)
def arithmetic(sub: Expressions, wanted: Type) -> str:
    left, right = sub.pair(wanted)
    operators = "++--**/%" if wanted.kind is Kind.REAL else "+++--**&|^^"
    return f"(({wanted})({left} {sub.one_of(*operators)} {right}))"


@form(4, Kind.INTEGER)
def division(sub: Expressions, wanted: Type) -> str:
    if sub.risks(0.5):
        divisor = sub.value(wanted)
    elif sub.world.chance(0.6):
        divisor = literals.divisor(sub.world.dice, wanted)
    else:
        divisor = f"(({wanted})(({sub.value(wanted)} & 63) + 1))"
    return f"(({wanted})({sub.value(wanted)} {sub.one_of('/', '%')} {divisor}))"


@form(5, Kind.INTEGER)
def shift(sub: Expressions, wanted: Type) -> str:
    count = str(sub.world.dice.randrange(wanted.bits + 2)) if sub.world.chance(0.6) else sub.value(INT)
    return f"(({wanted})({sub.value(wanted)} {sub.one_of('<<', '>>', '>>>')} {count}))"


@form(2, *NUMERIC)
def unary(sub: Expressions, wanted: Type) -> str:
    operator = "-" if wanted.kind is Kind.REAL else sub.one_of("-", "~") if wanted.signed else "~"
    return f"(({wanted})({operator}{sub.value(wanted)}))"


@form(10, *NUMERIC)
def conversion(sub: Expressions, wanted: Type) -> str:
    source = sub.world.dice.choice(NUMBERS) if sub.world.chance(0.3) else sub.pick_type(*NUMERIC)
    text = sub.value(source)
    # Runtimes may differ in how a real saturates to a small integer, and in rounding a ulong once or twice.
    if source.kind is Kind.REAL and wanted.bits < 32:
        text = f"(int)({text})"
    if wanted is FLOAT and source.bits == 64 and not source.signed:
        text = f"(long)({text})"
    return f"(({wanted})({text}))"


@form(3, Kind.INTEGER, needs=Feature.FAULTS)
def checked_arithmetic(sub: Expressions, wanted: Type) -> str:
    left, right = sub.pair(wanted)
    return f"checked(({wanted})(unchecked({left}) {sub.one_of(*'+-*')} unchecked({right})))"


@form(3, Kind.INTEGER, needs=Feature.FAULTS)
def checked_conversion(sub: Expressions, wanted: Type) -> str:
    return f"checked(({wanted})(unchecked({sub.value(sub.world.dice.choice(NUMBERS))})))"


@form(2, *NUMERIC, needs=Feature.CALLS)
def library_function(sub: Expressions, wanted: Type) -> str | None:
    if wanted.name == "char":
        return None
    if sub.world.chance(0.4):
        return f"Math.{sub.one_of('Min', 'Max')}({', '.join(sub.pair(wanted))})"
    if wanted.kind is Kind.REAL:
        function = sub.one_of("Abs", "Sqrt", "Floor", "Ceiling", "Truncate", "Round")
        return f"{'Math' if wanted is DOUBLE else 'MathF'}.{function}({sub.value(wanted)})"
    if sub.world.chance(0.4):
        return f"{wanted}.RotateLeft({sub.value(wanted)}, {sub.operand(INT)})"
    return f"{wanted}.{sub.one_of('PopCount', 'LeadingZeroCount', 'TrailingZeroCount')}({sub.value(wanted)})"


@form(1, Kind.INTEGER)
def measure(sub: Expressions, wanted: Type) -> str:
    choice = sub.world.dice.choice((BOOL, BOOL, STRING))
    text = f"{sub.value(BOOL)} ? 1 : 0" if choice is BOOL else f"{sub.value(STRING)}?.Length ?? -1"
    return f"(({wanted})({text}))"


@form(30, Kind.BOOL)
def comparison(sub: Expressions, _: Type) -> str:
    compared = sub.pick_type(*NUMERIC)
    left, right = sub.pair(compared)
    return f"({left} {sub.one_of('<', '<', '<=', '>', '>', '>=', '==', '!=')} {right})"


@form(6, Kind.BOOL)
def bit_test(sub: Expressions, _: Type) -> str:
    return f"(({sub.value(sub.world.dice.choice(INTEGERS[:2]))} & {sub.one_of(*'1234')}) == 0)"


@form(10, Kind.BOOL)
def logic(sub: Expressions, _: Type) -> str:
    operator = sub.one_of("&&", "&&", "||", "||", "&", "|", "^", "==")
    return f"({sub.one_of('', '', '!')}{sub.value(BOOL)} {operator} {sub.value(BOOL)})"


@form(2, Kind.BOOL, needs=Feature.OBJECTS)
def type_test(sub: Expressions, _: Type) -> str:
    tested = sub.one_of(*literals.NODE_CLASSES, "IThing", "ValueType", sub.pick_type(*ANY).name)
    return f"((object)({sub.value(sub.pick_type(*ANY))}) is {tested})"


@form(4, *ANY)
def conditional(sub: Expressions, wanted: Type) -> str:
    return f"({sub.value(BOOL)} ? {sub.operand(wanted)} : {sub.operand(wanted)})"


@form(1, *ANY, needs=Feature.JUMPS)
def switch(sub: Expressions, wanted: Type) -> str:
    arms = ", ".join(f"{label} => {sub.inner.operand(wanted)}" for label in ("0", "1", "2", "_"))
    return f"(({sub.value(INT)} & 3) switch {{ {arms} }})"


@form(8, Kind.STRUCT, Kind.CLASS, Kind.ARRAY)
def construction(sub: Expressions, wanted: Type) -> str:
    parts = [sub.inner.operand(part) for part in literals.part_types(wanted)]
    return literals.construction(sub.world.dice, wanted, parts)


@form(3, *ANY)
def part_of_temporary(sub: Expressions, wanted: Type) -> str | None:
    ways = [(whole, step) for whole in sub.scope.palette for step, part in whole.members if part is wanted]
    if not ways:
        return None
    whole, step = sub.world.dice.choice(ways)
    return sub.value(whole) + step.replace(INDEX, sub.index())


@form(6, *ANY, needs=Feature.EFFECTS)
def side_effect(sub: Expressions, wanted: Type) -> str:
    return f"({sub.assignment(wanted)})"


@form(2, *ANY, needs=Feature.EFFECTS | Feature.REFS)
def exchange(sub: Expressions, wanted: Type) -> str:
    return f"Exchange(ref {sub.place(wanted)}, {sub.operand(wanted)})"


@form(8, *ANY, needs=Feature.CALLS)
def helper_call(sub: Expressions, wanted: Type) -> str | None:
    if not (fitting := [each for each in sub.world.helpers if each.result is wanted]):
        return f"{sub.one_of('Id', 'Opaque', 'Counted')}({sub.operand(wanted)})"
    method = sub.world.dice.choice(fitting)
    if sub.world.chance(0.1) and not any(each.by_reference for each in method.parameters):
        types = ", ".join([*(each.type.name for each in method.parameters), wanted.name])
        return f"new Func<{types}>({method.name})({sub.arguments(method)})"
    return f"{method.name}({sub.arguments(method)})"


@form(6, *NUMERIC, needs=Feature.OBJECTS)
def method_call(sub: Expressions, wanted: Type) -> str:
    method = sub.world.dice.choice(sub.world.virtuals)
    owner = sub.pick_type(Kind.STRUCT, Kind.CLASS)
    route = sub.world.dice.randrange(4)
    if route == 0:
        call = f"Constrained{method.name}(ref {sub.place(owner)}, {sub.arguments(method)})"
    else:
        receiver = f"((IThing)({sub.value(owner)}))" if route == 1 else sub.value(owner)
        call = f"{receiver}.{method.name}({sub.arguments(method)})"
    return call if wanted is method.result else f"(({wanted})((long)({call})))"


@form(3, *ANY, needs=Feature.OBJECTS)
def generic_container(sub: Expressions, wanted: Type) -> str:
    route = sub.world.dice.randrange(3)
    if route == 0:
        return f"new Cell<{wanted}>({sub.operand(wanted)}).Value"
    if route == 1:
        return f"MakePair({sub.operand(wanted)}, {sub.operand(sub.pick_type(*ANY))}).Swapped().Second"
    return f"{sub.value(sub.pick_type(Kind.CLASS))}.Choose<{wanted}>({', '.join(sub.pair(wanted))})"


@form(3, *NUMERIC, Kind.BOOL, Kind.STRUCT, needs=Feature.OBJECTS)
def boxing(sub: Expressions, wanted: Type) -> str:
    if sub.world.chance(0.5):
        source = sub.pick_type(*ANY) if sub.risks(0.2) else wanted
        return f"(({wanted})({sub.one_of('', 'Opaque', 'Id')}((object)({sub.value(source)}))))"
    source = sub.pick_type(*ANY) if sub.world.chance(0.3) else wanted
    return f"(((object)({sub.value(source)}) as {wanted}?) ?? {sub.operand(wanted)})"


@form(2, *NUMERIC, needs=Feature.HOLDERS)
def lifted(sub: Expressions, wanted: Type) -> str:
    maybe = f"({sub.value(BOOL)} ? ({wanted}?){sub.value(wanted)} : null)"
    return f"((({wanted}?)({maybe} {sub.one_of(*'+-*')} {sub.value(wanted)})) ?? {sub.operand(wanted)})"


@form(8, Kind.BOOL)
def range_test(sub: Expressions, _: Type) -> str:
    """Compares a value of a known range with a bound near that range's ends."""
    source, limit = sub.value(sub.world.dice.choice((INT, LONG))), sub.world.dice.choice((1, 7, 8, 255))
    bounded = f"({source} {sub.one_of('&', '%', '| ~')} {limit}) {sub.one_of(*'+-*')} {sub.one_of(*'012')}"
    cast, bound = sub.one_of("int", "uint", "long", "byte"), limit * sub.world.dice.randint(-1, 1)
    relation = sub.one_of("<", "<=", ">", ">=", "==", "!=")
    return f"(({cast})({bounded}) {relation} ({cast})Id({bound + sub.world.dice.randint(-1, 1)}))"


@form(1, Kind.CLASS, Kind.ARRAY, needs=Feature.FAULTS)
def maybe_null(sub: Expressions, wanted: Type) -> str:
    return f"({sub.value(BOOL)} ? {sub.value(wanted)} : null)"
