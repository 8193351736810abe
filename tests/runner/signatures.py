"""Seeded C signatures, with the C and the C# that pass each one's arguments and result both ways.

Every number in them is a *leaf*. The two sides hold the leaves in an array of 64-bit words: first the
arguments', then the result's. The C uses no global and calls nothing, so its machine code runs anywhere.
"""

from __future__ import annotations

import random
import struct
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    name: str  # In C#. The C has a typedef for each.
    c_name: str
    code: str  # For the struct module.

    def bits(self, draw: random.Random) -> int:
        """Of a random value: an integer extended, and a float as it is stored."""
        if self.code in "fd":
            return int.from_bytes(struct.pack(self.code, draw.uniform(-1e6, 1e6)), "little", signed=True)
        return int(struct.unpack(self.code, draw.randbytes(struct.calcsize(self.code)))[0])


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple[Number | Struct, ...]


Type = Number | Struct

INTEGERS = (
    Number("sbyte", "signed char", "b"),
    Number("byte", "unsigned char", "B"),
    Number("short", "short", "h"),
    Number("ushort", "unsigned short", "H"),
    Number("int", "int", "i"),
    Number("uint", "unsigned", "I"),
    Number("long", "long", "q"),
)
FLOATS = (Number("float", "float", "f"), Number("double", "double", "d"))


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Type, ...]
    result: Type
    array_position: int  # Where among the parameters a call into C has the array.
    returns_hresult: bool  # Such a call then gets the result through a last parameter.
    words: tuple[int, ...]


def _leaves(path: str, kind: Type) -> Iterator[tuple[str, Number]]:
    if isinstance(kind, Number):
        yield path, kind
    else:
        for index, field in enumerate(kind.fields):
            yield from _leaves(f"{path}.f{index}", field)


def _argument_leaves(parameters: tuple[Type, ...]) -> list[tuple[str, Number]]:
    return [leaf for index, kind in enumerate(parameters) for leaf in _leaves(f"a{index}", kind)]


def _draw_structs(draw: random.Random) -> list[Struct]:
    """Of floats alone, of narrow integers, and of anything, with earlier ones inside. None is large."""
    structs: list[Struct] = []
    for index in range(60):
        small = [it for it in structs if len(list(_leaves("", it))) <= 2]
        pools: list[list[Type]] = [[FLOATS[0]], [FLOATS[1]], [*INTEGERS[:4]], [*INTEGERS, *FLOATS]]
        pools.append([*INTEGERS, *FLOATS, *small[:6]])
        fields = draw.choices(pools[index % len(pools)], k=draw.randint(1, 3 if index % 5 == 4 else 5))
        structs.append(Struct(f"S{index}", tuple(fields)))
    return structs


def _draw_signature(draw: random.Random, structs: list[Struct]) -> Signature:
    """Most run out of registers of one kind or both."""
    weights = draw.choice([(1, 0, 0), (1, 1, 0), (1, 4, 0), (3, 1, 1), (1, 1, 2)])
    pools: list[list[Type]] = [[*INTEGERS], [*FLOATS], [*structs]]
    kinds = [draw.choice(pool) for pool in draw.choices(pools, weights, k=draw.randint(4, 24))]
    parameters, result = tuple(kinds[1:]), kinds[0]
    words = tuple(leaf.bits(draw) for _, leaf in [*_argument_leaves(parameters), *_leaves("r", result)])
    return Signature(parameters, result, draw.randint(0, len(parameters)), draw.random() < 0.1, words)


class _Spelling:
    """What reads the same in C and C#: the statements that move leaves between variables and an array."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.arguments = list(enumerate(_argument_leaves(signature.parameters)))
        self.result = list(enumerate(_leaves("r", signature.result), len(self.arguments)))
        self.names = [f"a{index}" for index in range(len(signature.parameters))]
        self.declarations = [f"{kind.name} {name}" for kind, name in zip(signature.parameters, self.names)]

    def with_array(self, items: list[str], array: str) -> str:
        at = self.signature.array_position
        return ", ".join([*items[:at], array, *items[at:]])

    def save(self, leaves: list[tuple[int, tuple[str, Number]]], array: str) -> str:
        return " ".join(f"{array}[{index}] = bits_of_{leaf.name}({path});" for index, (path, leaf) in leaves)

    def load(self, leaves: list[tuple[int, tuple[str, Number]]], array: str) -> str:
        return " ".join(f"{path} = {leaf.name}_of({array}[{index}]);" for index, (path, leaf) in leaves)


C_START = """#define FUNCTION static inline __attribute__((always_inline, unused))
FUNCTION long bits_of_float(float x) { return (union { float x; int bits; }){x}.bits; }
FUNCTION long bits_of_double(double x) { return (union { double x; long bits; }){x}.bits; }
FUNCTION float float_of(long bits) { return (union { int bits; float x; }){(int)bits}.x; }
FUNCTION double double_of(long bits) { return (union { long bits; double x; }){bits}.x; }
"""
CS_START = """using System;
using System.Runtime.InteropServices;

unsafe static class Signatures
{
    static long[] want = [], seen = [];
    static int right;
    static long bits_of_float(float x) => BitConverter.SingleToInt32Bits(x);
    static long bits_of_double(double x) => BitConverter.DoubleToInt64Bits(x);
    static float float_of(long bits) => BitConverter.Int32BitsToSingle((int)bits);
    static double double_of(long bits) => BitConverter.Int64BitsToDouble(bits);

    static void Compare(string name)
    {
        int at = 0;
        while (at < want.Length && want[at] == seen[at]) at++;
        if (at == want.Length) right++;
        else Console.WriteLine(name + ": leaf " + at + " is " + seen[at] + ", not " + want[at]);
    }
"""


def _c_for(index: int, signature: Signature) -> str:
    c, result = _Spelling(signature), signature.result.name
    head = f"{result} take{index}({c.with_array(c.declarations, 'long *io')})"
    ending = "return r;"
    if signature.returns_hresult:
        head = f"int take{index}({c.with_array(c.declarations, 'long *io')}, {result} *out)"
        ending = "*out = r; return 0;"
    return f"""{head} {{ {c.save(c.arguments, "io")} {result} r; {c.load(c.result, "io")} {ending} }}
void give{index}({result} (*back)({", ".join(c.declarations)}), long *io) {{
    {"; ".join(c.declarations)}; {c.load(c.arguments, "io")}
    {result} r = back({", ".join(c.names)}); {c.save(c.result, "io")}
}}
"""


def _cs_for(index: int, signature: Signature, library: str) -> str:
    cs, result = _Spelling(signature), signature.result.name
    pointer = f"delegate* unmanaged<{', '.join(it.name for it in [*signature.parameters, signature.result])}>"
    count = len(cs.arguments)
    return f"""
    [DllImport("{library}", PreserveSig = {str(not signature.returns_hresult).lower()})]
    static extern {result} take{index}({cs.with_array(cs.declarations, "long* io")});
    [DllImport("{library}")] static extern void give{index}({pointer} back, long* io);
    [UnmanagedCallersOnly] static {result} Back{index}({", ".join(cs.declarations)})
    {{ {cs.save(cs.arguments, "seen")} {result} r; {cs.load(cs.result, "want")} return r; }}
    static void Test{index}()
    {{
        want = [{", ".join(map(str, signature.words))}];
        seen = (long[])want.Clone(); Array.Clear(seen, 0, {count});
        {"; ".join(cs.declarations)}; {cs.load(cs.arguments, "want")} {result} r;
        fixed (long* io = seen) r = take{index}({cs.with_array(cs.names, "io")});
        {cs.save(cs.result, "seen")} Compare("take{index}");
        Array.Clear(seen, {count}, {len(cs.result)});
        fixed (long* io = seen) give{index}(&Back{index}, io);
        Compare("give{index}");
    }}
"""


def _probes_for(index: int, signature: Signature) -> str:
    c = _Spelling(signature)
    parameters = c.with_array(c.declarations, "long io") + ", long out" * signature.returns_hresult
    first = [next(_leaves(name, kind)) for name, kind in zip(c.names, signature.parameters)]
    first.insert(signature.array_position, ("io", INTEGERS[-1]))
    first += [("out", INTEGERS[-1])] * signature.returns_hresult
    return "".join(
        f"{leaf.name} take{index}_{at}_{'v' if leaf in FLOATS else 'x'}0({parameters}) {{ return {path}; }}\n"
        for at, (path, leaf) in enumerate(first)
    )


@dataclass(frozen=True)
class Sources:
    library: str  # In C.
    program: str  # In C#. If all is well, it prints twice the number of signatures.
    # In C. takeN_M_REGISTER has takeN's parameters, and returns the Mth's first leaf in that register.
    probes: str


def generate(seed: int, count: int, library: str) -> Sources:
    draw = random.Random(seed)
    structs = _draw_structs(draw)
    signatures = [_draw_signature(draw, structs) for _ in range(count)]
    c, cs = [C_START], [CS_START]
    for it in INTEGERS:
        c += [f"typedef {it.c_name} {it.name};\n"] * (it.name != it.c_name)
        c += [f"#define bits_of_{it.name}(x) (long)(x)\n#define {it.name}_of(bits) ({it.name})(bits)\n"]
        cs += [f"static long bits_of_{it.name}({it.name} x) => x;\n"]
        cs += [f"static {it.name} {it.name}_of(long bits) => ({it.name})bits;\n"]
    for kind in structs:
        fields = [f"{field.name} f{index};" for index, field in enumerate(kind.fields)]
        c += [f"typedef struct {{ {' '.join(fields)} }} {kind.name};\n"]
        cs += [f"public struct {kind.name} {{ {' '.join(f'public {field}' for field in fields)} }}\n"]
    cs += [_cs_for(index, it, library) for index, it in enumerate(signatures)]
    calls = " ".join(f"Test{index}();" for index in range(count))
    return Sources(
        library="".join([*c, *(_c_for(index, it) for index, it in enumerate(signatures))]),
        program="".join(cs) + f"static void Main() {{ {calls} Console.WriteLine(right); }}\n}}\n",
        probes="".join([*c, *(_probes_for(index, it) for index, it in enumerate(signatures))]),
    )
