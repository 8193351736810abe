"""Random programs that compute with integer vectors, and reach them through lanes, unions and aliases.

Each variable has lanes of ulong, and each operation first takes them as another type. A form is C# with
blanks, which are the attributes of Blanks. Each time that a form names one, it is filled afresh.
"""

from __future__ import annotations

import dataclasses
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .literals import literal
from .model import INTEGERS, Type

PRELUDE = Path(__file__).with_name("VectorsPrelude.cs")
METHODS_PER_PROGRAM = 40

LANES = [each for each in INTEGERS if each.name not in ("char", "nint", "nuint")]
LANE = {each.name: each for each in LANES}

# By width. A method also has up to MOST_SPARES more of 128 bits, which is more than there are registers.
MOST_SPARES = 32
PLACES: dict[int, list[str]] = {
    64: ["h", "g", "h", "g", "padded.Half", "heap.Half", "heap.Halves[x & 1]"],
    128: [*"abcabc", "union.Whole", "padded.Whole", "heap.Whole", "heap.Wholes[x & 1]", "staticWhole"],
    256: ["w"],
}
QUADS = ["quad", "alias", "staticQuad", "heap.Quad", "union.Quad"]

NUMBER_PLACES = [
    "{quad}.Y",
    "{quad}.W",
    "union.Byte",
    "union.Long",
    "heap.Ints[x & 7]",
    "heap.Bytes[{index}]",
    "Unsafe.Add(ref Unsafe.As<{Vector}<ulong>, {T}>(ref {place}), {index})",
    "Unsafe.As<byte, {T}>(ref Unsafe.Add(ref Unsafe.As<Vector128<ulong>, byte>(ref {whole_place}), 3))",
]

SCALARS = [
    "{v}[{index}]",
    "{v}.GetElement((int)(x % (ulong){Vector}<{T}>.Count))",
    "{v}.ToScalar()",
    "{v}.ExtractMostSignificantBits()",
    "{Vector}.Sum({v})",
    "{Vector}.Dot({v}, {v})",
    "{number_place}",
    "{condition} ? 1 : 2",
    "Unsafe.BitCast<Vector64<ulong>, long>({half})",
    "BitConverter.SingleToInt32Bits({whole}.AsSingle()[1])",
    "BitConverter.DoubleToInt64Bits({whole}.AsDouble()[1])",
]

CONDITIONS = [
    "{v} == {v}",
    "{v} != {v}",
    "{v}.Equals({v})",
    *(
        f"{{Vector}}.{test}{lanes}({{v}}, {{v}})"
        for test in ("Equals", "LessThan", "GreaterThanOrEqual")
        for lanes in ("All", "Any")
    ),
]

OF_TWO = "Min Max AndNot AddSaturate SubtractSaturate Equals LessThan GreaterThan LessThanOrEqual".split()
OF_ANY_WIDTH = [
    *(f"{{v}} {operator} {{v}}" for operator in "+-*&|^+-^"),
    *(f"{{v}} {operator} {{count}}" for operator in ("<<", ">>", ">>>")),
    *(f"{{Vector}}.{name}({{v}}, {{v}})" for name in OF_TWO),
    *(f"{{Vector}}.{name}({{v}})" for name in ("Abs", "IsNegative", "IsZero")),
    *(f"{{Vector}}<{{T}}>.{name}" for name in ("Zero", "One", "AllBitsSet", "Indices")),
    "-{v}",
    "~{v}",
    "{v} * {scalar}",
    "{v}.WithElement({index}, {scalar})",
    "{Vector}.ConditionalSelect({v}, {v}, {v})",
    "{Vector}.Create({scalar})",
    "{Vector}.CreateScalar({scalar})",
    "{Vector}.Create({scalars})",
    "{Vector}.WidenLower({narrow})",
    "{Vector}.WidenUpper({narrow})",
    "{Vector}.Narrow({wide}, {wide})",
    "{Vector}.NarrowWithSaturation({wide}, {wide})",
    "{condition} ? {v} : {v}",
    "Opaque({v})",
]

# A Vector64 has none for lanes of 64 bits.
SHUFFLES = [
    "{Vector}.Shuffle({v}, {Vector}.Create({indices}))",
    "{Vector}.Shuffle({v}, {v} & {Vector}.Create(({T})(2 * {Vector}<{T}>.Count - 1)))",
]

OF_WIDTH = {
    64: [
        "{whole}.GetLower()",
        "{whole}.GetUpper()",
        "Subtract({half}, {half})",
        "Unsafe.BitCast<long, Vector64<ulong>>((long){scalar})",
        "Vector64.LoadUnsafe(ref {ints})",
        "Vector64.Shuffle({half}.AsByte(), {half}.AsByte() & Vector64.Create((byte)15))",
    ],
    128: [
        *SHUFFLES * 2,
        "{half}.ToVector128()",
        "{whole}.WithLower({half})",
        "{whole}.WithUpper({half})",
        "{twice}.GetLower()",
        "{twice}.GetUpper()",
        "Vector128.Create({half}, {half})",
        "Vector128.LoadUnsafe(ref {ints})",
        "Vector128.LoadUnsafe(ref heap.Bytes[1], (nuint)(x & 7))",
        "MemoryMarshal.Cast<int, Vector128<int>>(heap.Ints.AsSpan())[1]",
        "Unsafe.BitCast<Quad, Vector128<ulong>>({quad})",
        "Vector128.Create(BitConverter.Int32BitsToSingle((int){scalar}))",
        "Vector128.Create(BitConverter.Int64BitsToDouble((long){scalar}))",
        *(f"{{whole}}.AsSingle().AsVector{count}().AsVector128()" for count in (2, 3, 4)),
        *(
            f"Vector128.ConvertTo{to}({{whole}}.As{source}())"
            for real, integers in (("Single", ("Int32", "UInt32")), ("Double", ("Int64", "UInt64")))
            for integer in integers
            for source, to in ((real, integer), (integer, real))
        ),
        "Mix({half}, {whole}, {half})",
        "a + (a = {whole})",
        "(Vector128<ulong>)Opaque<object>({whole})",
    ],
    256: ["Vector256.Create({whole}, {whole})"] * 4 + SHUFFLES,
}

STATEMENTS = [
    *["{place} = {v}.AsUInt64();"] * 8,
    "{number_place} ^= 1;",
    "{ints} = (int){scalar};",
    "{whole}.AsInt32().StoreUnsafe(ref {ints});",
    "{half}.AsInt32().StoreUnsafe(ref {ints});",
    "{whole}.AsByte().StoreUnsafe(ref heap.Bytes[0], (nuint)(x & 15));",
    "x = y * 31 + (ulong){scalar};",
    "y = y * 31 + (ulong){scalar};",
]

COMPOUND_STATEMENTS = [
    "for (int {counter} = 0; {counter} < rounds; {counter}++) {block}",
    "if ({condition}) {block} else {block}",
    "try {{ {block} y += 7 / (x & 1); {block} }} catch (DivideByZeroException) {block}",
]

METHOD = """
    static void {name}(Vector128<ulong> a, Vector64<ulong> h, Vector128<ulong> b, ulong x, int rounds,
        Heap heap, ref Quad alias)
    {{
        unchecked
        {{
            var (c, g, w, y) = (a ^ b, b.GetUpper(), Vector256.Create(b, a), 3UL);
            Quad quad = new() {{ Y = rounds }};
            Union union = new() {{ Whole = b }};
            Padded padded = new() {{ Whole = a }};
            {body}
            Observe(a, b, c, union.Whole, padded.Whole{spares});
            Observe(h, g, padded.Half);
            Observe(w);
            Observe(x, y);
            Observe(quad);
        }}
    }}
"""


@dataclass(frozen=True)
class Blanks:
    """What one form is filled with. Its vectors have one width, and one type of lane."""

    dice: random.Random
    spares: Sequence[str]
    depth: int = 0  # How many more operations may nest.
    nesting: int = 0  # The same for statements.
    width: int = 128
    T: Type = LANES[0]

    def __getitem__(self, name: str) -> object:
        return getattr(self, name)

    def fill(self, forms: Sequence[str], width: int = 0) -> str:
        width = width or self.dice.choice((64, 64, 128, 128, 128, 128, 128, 256))
        inner = dataclasses.replace(self, depth=self.depth - 1, width=width, T=self.dice.choice(LANES))
        return self.dice.choice(forms).format_map(inner)

    def vector(self, width: int, lane: Type = LANE["ulong"]) -> str:
        if self.depth > 0:
            forms = OF_WIDTH[width] if self.dice.random() < 0.35 else OF_ANY_WIDTH
        else:
            forms = ["{place}"] * 5 + ["{Vector}.Create({constants})"] + ["Fixed"] * (width == 128)
        return f"({self.fill(forms, width)}).AsUInt64().As<ulong, {lane}>()"

    def of_bits(self, bits: int) -> str:
        lane = next(each for each in LANES if (each.bits, each.signed) == (bits, self.T.signed))
        return self.vector(self.width, lane)

    def draw(self, name: str) -> str:
        """One of those for each lane."""
        leaves = dataclasses.replace(self, depth=0)
        return ", ".join(f"({self.T}){leaves[name]}" for _ in range(self.width // self.T.bits))

    # Vectors

    @property
    def Vector(self) -> str:
        return f"Vector{self.width}"

    @property
    def v(self) -> str:
        return self.vector(self.width, self.T)

    @property
    def narrow(self) -> str:
        return self.of_bits(min(self.T.bits, 32))

    @property
    def wide(self) -> str:
        return self.of_bits(max(self.T.bits, 16))

    @property
    def half(self) -> str:
        return self.vector(64)

    @property
    def whole(self) -> str:
        return self.vector(128)

    @property
    def twice(self) -> str:
        return self.vector(256)

    # Numbers

    @property
    def constant(self) -> str:
        return literal(self.dice, self.T)

    @property
    def scalar(self) -> str:
        is_simple = self.depth <= 0 or self.dice.random() < 0.3
        value = self.dice.choice(("x", "y", self.constant)) if is_simple else self.fill(SCALARS)
        return f"({self.T})({value})"

    @property
    def index(self) -> int:
        return self.dice.randrange(self.width // self.T.bits)

    @property
    def loose_index(self) -> int:
        return self.index if self.dice.random() < 0.95 else self.width // self.T.bits

    @property
    def constants(self) -> str:
        return self.draw("constant")

    @property
    def scalars(self) -> str:
        return self.draw("scalar")

    @property
    def indices(self) -> str:
        return self.draw("loose_index")

    @property
    def count(self) -> str:
        return self.dice.choice((str(self.dice.randrange(-3, 70)), "(int)x"))

    @property
    def condition(self) -> str:
        return f"({self.fill(CONDITIONS)})"

    # Places

    @property
    def place(self) -> str:
        return self.whole_place if self.width == 128 else self.dice.choice(PLACES[self.width])

    @property
    def whole_place(self) -> str:
        return self.dice.choice([*PLACES[128], *self.spares])

    @property
    def number_place(self) -> str:
        return self.fill(NUMBER_PLACES)

    @property
    def quad(self) -> str:
        return self.dice.choice(QUADS)

    @property
    def ints(self) -> str:
        """The first of four."""
        return self.dice.choice((f"{self.quad}.X", f"{self.quad}.X", "heap.Ints[x & 3]", "heap.Ints[4]"))

    # Statements

    @property
    def counter(self) -> str:
        return f"round{self.nesting}"

    @property
    def block(self) -> str:
        inner = dataclasses.replace(self, nesting=self.nesting - 1)
        return f"{{ {' '.join(inner.statement() for _ in range(self.dice.randint(1, 3)))} }}"

    def statement(self) -> str:
        is_compound = self.nesting > 0 and self.dice.random() < 0.2
        deeper = dataclasses.replace(self, depth=self.dice.choice((2, 2, 3, 3, 4)))
        return deeper.fill(COMPOUND_STATEMENTS if is_compound else STATEMENTS)


def method(dice: random.Random, name: str) -> str:
    spares = [f"s{number}" for number in range(dice.choice((0, 0, 0, dice.randint(1, MOST_SPARES))))]
    blanks = Blanks(dice, spares, nesting=2)
    lines = [f"var {spare} = a + (b << {number});" for number, spare in enumerate(spares)]
    lines += [blanks.statement() for _ in range(dice.randint(3, 8))]
    return METHOD.format(
        name=name, body="\n            ".join(lines), spares="".join(f", {spare}" for spare in spares)
    )


def generate(seed: int) -> str:
    dice = random.Random(seed)
    names = [f"Method{number}" for number in range(METHODS_PER_PROGRAM)]
    methods = "".join(method(dice, name) for name in names)
    calls = "".join(f'        Report(only, "{name}", {name});\n' for name in names)
    main = f"    static void Main(string[] only)\n    {{\n{calls}    }}\n"
    return f"{PRELUDE.read_text()}\nstatic partial class Program\n{{\n{main}{methods}}}\n"
