"""Successive builds of one random program, as a team's edits would leave them.

Every choice in the program has a name, and an edit draws a few of them again. So an edit may change a body, a
constant, a field's type or place, an override, a base class or the members that come before a method.
"""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

CLASSES = 5
RULES = 16
NUMBERS = ("byte", "short", "int", "long", "float", "double")

Choice = TypeVar("Choice")


class Program:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.draws: Counter[str] = Counter()
        self.dice = random.Random(seed)
        self.source()

    def edit(self, count: int) -> None:
        self.draws.update(self.dice.sample(sorted(self.draws), count))

    def choose(self, name: str, choices: Sequence[Choice]) -> Choice:
        return random.Random(f"{self.seed} {name} {self.draws.setdefault(name, 0)}").choice(choices)

    def number(self, name: str) -> int:
        return self.choose(name, range(1, 100))

    def maybe(self, name: str, text: str) -> str:
        return self.choose(name, ("", text))

    def field(self, owner: str, name: str) -> str:
        before = self.maybe(f"{owner} before {name}", f"public long Before{name}; ")
        return f"{before}public {self.choose(f'{owner} type of {name}', NUMBERS)} {name};"

    def values(self) -> Iterator[str]:
        width = self.choose("enum", ("byte", "int", "long"))
        yield f"enum Kind : {width} {{ Low = 1, High = {self.number('High') + 1} }}"
        yield f"struct Pair {{ {self.field('Pair', 'A')} {self.field('Pair', 'B')} public Kind Kind;"
        yield self.maybe("Pair ToString", 'public override string ToString() => "a pair";')
        yield self.maybe("Pair Equals", "public override bool Equals(object other) => false;")
        yield "}"
        yield f"struct Nest {{ {self.field('Nest', 'C')} public Pair Pair; public string Name; }}"
        yield f"class Box<T> {{ {self.field('Box', 'Count')} public T Item;"
        yield f"public T Swap(T item) {{ Count += {self.number('Swap')};"
        yield "(Item, item) = (item, Item); return item; } }"
        yield f"static class Data {{ public const int Limit = {self.number('Limit')};"
        yield f"public static ReadOnlySpan<byte> Table => [1, {self.number('Table')}, 3, 4, 5];"
        yield f"public static readonly int[] Array = [1, 2, {self.number('Array')}, 4];"
        yield f"public static {self.choose('Total', ('int', 'long'))} Total{self.maybe('Total set', ' = 5')};"
        yield self.maybe("Data constructor", "static Data() => Total += 3;")
        yield "}"

    def classes(self) -> Iterator[str]:
        yield f"interface IScored {{ long Score() => {self.number('Score')}; }}"
        yield f"class Unit0 {{ {self.field('Unit0', 'Level')}"
        yield self.maybe("earlier slot", "public virtual long Earlier() => -1;")
        yield f"public virtual long Power(long x) => x + {self.number('Power')};"
        yield "public virtual T Pick<T>(T a, T b) => a; }"
        for index in range(1, CLASSES):
            name = f"Unit{index}"
            interface = self.maybe(f"{name} interface", ", IScored")
            yield f"class {name} : Unit{self.choose(f'{name} base', range(index))}{interface} {{"
            yield self.field(name, f"Own{index}")
            power = f"base.Power(x) * {self.number(f'{name} power')} + (long)++Own{index}"
            yield self.maybe(f"{name} overrides", f"public override long Power(long x) => {power};")
            yield self.maybe(f"{name} picks", "public override T Pick<T>(T a, T b) => b;")
            yield self.maybe(f"{name} scores", f"public long Score() => {index};")
            yield "}"

    def term(self, name: str, rule: int) -> str:
        unit = self.choose(f"{name} class", range(1, CLASSES))
        k = self.number(f"{name} constant")
        terms = [
            f"x * {k} + Data.Limit",
            "Data.Table[1] + Data.Array[2] + ++Data.Total",
            f"new Unit{unit} {{ Level = {k} }}.Power(x)",
            f"units[{unit}].Power(x) + (long)units[{unit}].Level++",
            f'units[{unit}].Pick(x, {k}L) + units[{unit}].Pick("a", "bc").Length',
            f"(units[{unit}] is IScored scored{name} ? scored{name}.Score() : -1)",
            f"units.Count(unit => unit is Unit{unit})",
            f"(long)Make({k}).Pair.B + (long)Make(1).Pair.Kind",
            f"(long)new[] {{ Make(1), Make({k}) }}[1].C",
            "Make(2).Pair.ToString().Length + (Make(2).Pair.Equals(Make(2).Pair) ? 1 : 0)",
            f"(long)new Box<Nest> {{ Item = Make({k}) }}.Swap(default).Pair.A",
            f'new Box<string> {{ Item = "text{k}" }}.Swap(null).Length',
            f"(long)new List<Pair> {{ default, Make({k}).Pair }}[1].B",
            f"Apply(y => y + x + {k}) + Apply(y => y * {k})",
            f"Steps({k}).Sum()",
        ]
        calls = [f"Rule{earlier}(x + 1)" for earlier in range(max(0, rule - 3), rule)]
        return self.choose(f"{name} form", terms + calls)

    def rules(self) -> Iterator[str]:
        units = ", ".join(f"new Unit{index}()" for index in range(CLASSES))
        yield f"static class Rules {{ static Unit0[] units = [{units}];"
        pair = "new() { A = 7, B = n, Kind = Kind.High }"
        yield f"static Nest Make(byte n) => new() {{ C = n, Pair = {pair} }};"
        yield f"static long Apply(Func<long, long> function) => function({self.number('Apply')});"
        yield "static IEnumerable<long> Steps(long n)"
        yield f"{{ yield return n; yield return {self.number('Steps')}; }}"
        for rule in range(RULES):
            yield self.maybe(f"before {rule}", f"static int Unused{rule}() => {rule};")
            first, second = self.term(f"A{rule}", rule), self.term(f"B{rule}", rule)
            yield f"static long Rule{rule}(long x) => {first} ^ {second};"
        calls = "".join(f"Console.WriteLine(Rule{rule}(3));" for rule in range(RULES))
        yield f"static void Main() {{ {calls} }} }}"

    def source(self) -> str:
        usings = "using System; using System.Collections.Generic; using System.Linq;"
        return "\n".join([usings, *self.values(), *self.classes(), *self.rules(), ""])


class LiveProgram(Program):
    """Takes only the edits that a running program can, and starts each run of Main from the same state."""

    FIXED = re.compile(r"enum|Array|(Pair|Nest) (before|type of) .*|.* (base|interface)")

    def edit(self, count: int) -> None:
        self.draws.update(
            self.dice.sample([name for name in sorted(self.draws) if not self.FIXED.fullmatch(name)], count)
        )

    def source(self) -> str:
        units = ", ".join(f"new Unit{index}()" for index in range(CLASSES))
        return super().source().replace("Main() {", f"Main() {{ units = [{units}]; Data.Total = 0;")
