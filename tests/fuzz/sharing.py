"""Random programs for what a method shares with the collector and with other threads.

Their loops collect while only an interior reference keeps an object alive, and index it in ways that tempt a
compiler to move that reference outside. They also read what another thread keeps changing. A racing read adds
nothing to the result unless two uses of it disagree, so the output is always the same.
"""

from __future__ import annotations

import random
from dataclasses import dataclass
from pathlib import Path

PRELUDE = Path(__file__).with_name("SharingPrelude.cs")
METHODS_PER_PROGRAM = 40

ELEMENTS = ["byte", "byte", "short", "int", "long", "Triple"]

# The first of the elements of a new object.
ORIGINS = [
    "MemoryMarshal.GetArrayDataReference(Fresh.Array<{type}>({number}))",
    "Fresh.Array<{type}>({number})[0]",
    "Fresh.Grid<{type}>({number})[0, 0]",
    "Fresh.Object<{type}>({number}).Row[0]",
    "Unsafe.Unbox<Row<{type}>>(Fresh.Box<{type}>({number}))[0]",
    "Fresh.Opaque(ref Fresh.Array<{type}>({number})[0])",
]

# Each has `key`, which is 0 to 7 more than `first`.
LOOPS = [
    "foreach (nint key in keys)",
    "for (nint key = first; key < first + count; key++)",
    "for (nint key = first + count - 1; key >= first; key--)",
    "for (int key = Far; key < Far + count; key++)",
    "for (long key = Far; key < Far + count; key += 2)",
]

# From 0 to 15.
INDICES = [
    "key - first",
    "key - Far",
    "key - first + 8",
    "first + 7 - key",
    "2 * key - 2 * first",
    "key + count - first",
    "Far + 15 - key",
    "3",
]

RACING_READS = [
    "racer.Field",
    "Racer.Static",
    "racer.Elements[1]",
    "racer.Elements.AsSpan()[count >> 4 ^ 1]",
    "racer.Row[9]",
    "racer.Triple.Value",
    "racer.Narrow",
    "(int)racer.Wide",
    "(int)racer.Real",
    "Unsafe.Add(ref racer.Triple.Before, 1)",
]

# Each adds nothing, if `seen` is the same throughout.
RACING_USES = [
    "if ((uint)seen < 4) sum += Racer.Table[seen];",
    "if (seen > 0) sum += 8 / seen - 4;",
    "sum += seen - Racer.Opaque(seen);",
    "sum += seen / 7 * 7 + seen % 7 - Racer.Opaque(seen);",
    "if (seen < 0) sum += Math.Max(seen, 0); else sum += seen - Racer.Tame;",
    "switch (seen) { case 0: sum++; break; case 1: sum *= 3; break; case 2: Racer.Opaque(0); break; "
    "case 3: sum ^= 9; break; case 4: sum -= 5; break; case 5: sum <<= 1; break; }",
]

RACING_COPIES = [
    "int[] seen = racer.Items; {between} if (seen != null) sum += seen[2];",
    "object seen = racer.Thing; {between} if (seen is int[]) sum += Unsafe.As<int[]>(seen)[2];",
    "Triple seen = racer.Triple; {between} if (seen.Value > 0) sum += Racer.Table[seen.Value];",
    "Row<int> seen = racer.Row; {between} if (seen[9] > 0) sum += Racer.Table[seen[9]];",
    "double seen = racer.Real; {between} if (seen > 0) sum += (long)(seen * seen) - 4;",
]


@dataclass(frozen=True)
class Handle:
    """The variable through which a method reaches one of its objects."""

    number: int
    element: str
    form: str  # "array", "span", "start", or "end", which lies just past an array.

    @property
    def name(self) -> str:
        return f"{self.form}{self.number}"


class Writer:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.handles: list[Handle] = []

    def declaration(self, handle: Handle) -> str:
        element, array = handle.element, f"Fresh.Array<{handle.element}>({handle.number})"
        origin = self.dice.choice(ORIGINS).format(type=element, number=handle.number)
        return {
            "array": f"{element}[] {handle.name} = {array};",
            "span": f"Span<{element}> {handle.name} = MemoryMarshal.CreateSpan(ref {origin}, Fresh.Length);",
            "start": f"ref {element} {handle.name} = ref {origin};",
            "end": f"ref {element} {handle.name} = ref Unsafe.Add(ref {array}[0], Fresh.Length);",
        }[handle.form]

    def element(self, handle: Handle) -> str:
        name, index = handle.name, self.dice.choice(INDICES)
        size = f"Unsafe.SizeOf<{handle.element}>()"
        forms = {
            "array": [f"{name}[{index}]", f"{name}[(int)({index})]", f"{name}.AsSpan((int)({index}))[0]"],
            "span": [f"{name}[(int)({index})]", f"Fresh.Opaque({name}.Slice((int)({index})))[0]"],
            "start": [
                f"Unsafe.Add(ref {name}, (nint)({index}))",
                f"Unsafe.Add(ref {name}, (int)({index}))",
                f"Unsafe.AddByteOffset(ref {name}, (nint)({index}) * {size})",
            ],
            "end": [
                f"Unsafe.Subtract(ref {name}, (nint)({index}) + 1)",
                f"Unsafe.Add(ref {name}, (nint)({index}) - Fresh.Length)",
            ],
        }
        place = self.dice.choice(forms[handle.form])
        return f"Fresh.Opaque(ref {place})" if self.dice.random() < 0.2 else place

    def use(self, handle: Handle, element: str) -> str:
        is_struct = handle.element == "Triple"
        number, cast = (f"{element}.Value", "(int)") if is_struct else (element, f"({handle.element})")
        uses = [f"sum += {number};", f"sum += {number};", f"{number} += {cast}sum;"]
        if handle.element in ("int", "long", "Triple"):
            uses += [
                f"sum += Interlocked.Add(ref {number}, {cast}sum);",
                f"sum += Volatile.Read(ref {number});",
            ]
        if is_struct:
            uses += [
                f"{{ Triple copy = {element}; sum += copy.Before + copy.After; }}",
                f"{element} = default;",
            ]
        return f"sum = sum * 31 + Fresh.Lost[{handle.number}]; {self.dice.choice(uses)}"

    def access(self) -> str:
        handle = self.dice.choice(self.handles)
        return self.use(handle, self.element(handle))

    def race(self) -> str:
        between = self.dice.choice(["", "", self.access(), "Racer.Opaque(count);"])
        if self.dice.random() < 0.3:
            return f"{{ {self.dice.choice(RACING_COPIES).format(between=between)} }}"
        uses = " ".join(self.dice.sample(RACING_USES, self.dice.randint(1, 2)))
        return f"{{ int seen = {self.dice.choice(RACING_READS)}; {between} {uses} }}"

    def statement(self) -> str:
        roll = self.dice.random()
        if roll < 0.55:
            return self.access()
        if roll < 0.85:
            return self.race()
        if roll < 0.95:
            return f"if ((key & 1) == 0) {{ {self.statement()} }} else {{ {self.statement()} }}"
        handler = f"catch (DivideByZeroException) when (count > 0) {{ {self.access()} }}"
        return f"try {{ sum /= count == 3 ? key & 2 : 1; }} {handler}"

    def loop(self, number: int) -> str:
        body = [self.statement() for _ in range(self.dice.randint(1, 3))]
        walkers = []
        for handle in self.handles:
            if handle.form == "start" and self.dice.random() < 0.4:
                walker = f"walker{number}_{handle.number}"
                walkers.append(f"ref {handle.element} {walker} = ref {handle.name};")
                body.append(f"{self.use(handle, walker)} {walker} = ref Unsafe.Add(ref {walker}, 1);")
        body.insert(self.dice.randint(0, len(body)), "Fresh.Collect();")
        return f"{' '.join(walkers)} {self.dice.choice(LOOPS)} {{ {' '.join(body)} }}"

    def method(self, name: str) -> str:
        forms = self.dice.choices(["array", "span", "start", "start", "end"], k=self.dice.randint(1, 3))
        self.handles = [Handle(number, self.dice.choice(ELEMENTS), form) for number, form in enumerate(forms)]
        lines = [*map(self.declaration, self.handles), *map(self.loop, range(self.dice.randint(1, 2)))]
        body = "\n        ".join(["long sum = 0;", *lines, "return sum;"])
        return f"""
    static long {name}(Racer racer, nint[] keys, nint first, int count)
    {{
        {body}
    }}"""


def generate(seed: int) -> str:
    writer = Writer(seed)
    names = [f"Method{number}" for number in range(METHODS_PER_PROGRAM)]
    methods = "\n".join(writer.method(name) for name in names)
    calls = "\n".join(f'        Report(only, "{name}", {name});' for name in names)
    return f"""{PRELUDE.read_text()}
static partial class Program
{{{methods}

    static void ReportAll(string[] only)
    {{
{calls}
    }}
}}
"""
