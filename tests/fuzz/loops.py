"""Random programs for the optimizer's profile-driven passes.

Their loops run long enough to be profiled, and are full of aliases, lopsided branches, virtual calls,
delegates and exceptions. The arguments change half-way, so that the paths which the profile never saw run
too.
"""

from __future__ import annotations

import random
from pathlib import Path

PRELUDE = Path(__file__).with_name("LoopsPrelude.cs")

PLACES = """x y x y a.First a.Second b.First b.Second a.Pair.Left b.Pair.Right a.Next.First a.Small Box.Shared
    pair.Left pair.Right other.Left r r items[i&7] items[x&7] items[1] a.Items[y&7] span[i&3] pairs[i&3].Left
    pairs[1].Right grid[i&1,x&1] Unsafe.As<Twin>(b).One""".split() + [
    "Unsafe.Add(ref pair.Left, 1)",
    "MemoryMarshal.GetArrayDataReference(items)",
]

VALUES = [
    "i", "n", "3", "-1", "0", "255", "items.Length", "span.Length", "list.Count", "pair.Sum()",
    "a.Pair.Sum()", "shape.Area(x)", "a.Shape.Area(i)", "step(y)", "a.Bump()", "a.Peek",
    "((IShape)pair).Area(2)", "(int)(object)x", "(shape is Square ? 1 : 2)", "(a == b ? 1 : 0)",
    "Math.Min(x, y)", "x.CompareTo(y)", "list[i % list.Count]", "items[y++ & 7]", "Box.Fixed.First",
    "Box.Limits.Right", "new Box(x).Peek", "Volatile.Read(ref b.First)", "Box.Scratch(y)",
]  # fmt: skip

STATEMENTS = [
    "pair = a.Pair;", "b.Pair = pair;", "other = pair + other;", "pairs[i & 3] = pair;",
    "pair = pairs[x & 3];", "pair.Swap();", "a.Pair.Swap();", "pair.Stir();", "a.Pair = default;",
    "(a, b) = (b, a);", "a.Next = b;", "b = b.Next;", "r = ref b.Second;", "r = ref items[y & 7];",
    "r = ref other.Right;", "Box.Stir(a);", "Box.Stir(ref x);", "Box.Stir(ref r);", "items = a.Items;",
    "span = items.AsSpan(i & 3);", "a.Guarded(x);", "if (list.Count < 40) list.Add(x);",
    "foreach (int item in list) x += item;", "shape = a.Shape;",
    "foreach (int item in Box.Count(i & 3)) y ^= item;", "shape.Grow(a);", "other = Pair.Opaque(pair);",
    "{ var made = new Box(y); made.Second += Box.Opaque(i); x += made.Peek + made.Second; }",
    "{ if (either.IsBox) x += either.Box.Held.First; if (!either.IsBox) y += either.Overwrite(x); }",
]  # fmt: skip

ESCAPES = [
    "continue;",
    "break;",
    "return x;",
    "Box.Fail(x);",
    "x += items[y];",
    "x /= y & 1;",
    "x += ((Box)null).Peek;",
]


class Writer:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.favourites: list[str] = []

    def place(self) -> str:
        return self.dice.choice(self.favourites if self.dice.random() < 0.8 else PLACES)

    def value(self, depth: int = 2) -> str:
        roll = self.dice.random()
        if depth and roll < 0.4:
            return f"({self.place()} {self.dice.choice('+-*&|^')} {self.value(depth - 1)})"
        return self.place() if roll < 0.75 else self.dice.choice(VALUES)

    def condition(self) -> str:
        relation = self.dice.choice(["<", "<=", "==", "!=", ">", ">="])
        place = self.place()
        return self.dice.choice(
            [
                "i % 13 == 5",
                "i % 13 != 5",
                "(i & 1) == 0",
                "late",
                "!late",
                "late && i > 3",
                f"{place} {relation} {self.value(1)}",
                f"(uint){place} {relation} (uint)n",
                f"{place} >= 0 && {place} < 100",
            ]
        )

    def block(self, depth: int, may_leave: bool = True) -> str:
        return (
            "{ " + " ".join(self.statement(depth, may_leave) for _ in range(self.dice.randint(1, 4))) + " }"
        )

    def statement(self, depth: int, may_leave: bool) -> str:
        roll = self.dice.random()
        if roll < 0.45 or (roll >= 0.65 and not depth):
            place = self.place()
            cast = "unchecked((byte)" if place == "a.Small" else "("
            return f"{place} {self.dice.choice(['=', '+=', '^='])} {cast}({self.value()}));"
        if roll < 0.65:
            return self.dice.choice(STATEMENTS)
        inner = self.block(depth - 1, may_leave)
        if roll < 0.85:
            otherwise = f" else {self.block(depth - 1, may_leave)}" if roll < 0.72 else ""
            return f"if ({self.condition()}) {inner}{otherwise}"
        if roll < 0.91 and may_leave:
            return f"if (i % 17 == 9 && {self.condition()}) {self.dice.choice(ESCAPES)}"
        if roll < 0.94:
            return f"for (int k{depth} = 0; k{depth} < 4; k{depth}++) {inner}"
        handler = "catch (Exception)" if roll < 0.97 else "finally"
        return f"try {inner} {handler} {self.block(depth - 1, may_leave=False)}"

    def method(self, name: str) -> str:
        self.favourites = self.dice.sample(PLACES, 5)
        return f"""
    static int {name}(Box a, Box b, int[] items, IShape shape, Func<int, int> step, int n, bool late)
    {{
        int x = n, y = 1, i = 0;
        Pair pair = new(n, 2), other = default;
        scoped ref int r = ref a.First;
        Span<int> span = items;
        Either either = late && n % 3 == 0 ? new(b) : new(items);
        (Pair[] pairs, int[,] grid, List<int> list) = (b.Pairs, b.Grid, b.List);
        for (int round = 0; round < n; i = ++round) {self.block(3)}
        return x + 3 * y + 5 * r + 7 * pair.Sum() + other.Left;
    }}"""


def generate(seed: int, count: int) -> str:
    writer = Writer(seed)
    names = [f"Loop{number}" for number in range(count)]
    methods = "\n".join(writer.method(name) for name in names)
    calls = "\n".join(f'        Report(only, "{name}", {name});' for name in names)
    return f"""{PRELUDE.read_text()}
static partial class Program
{{{methods}

    static void Main(string[] only)
    {{
{calls}
    }}
}}
"""
