"""Random edits to loops and coroutines that are under way.

Each method comes in three forms: the one that is patched, one that takes the edit by testing a flag, and one
that never does. The first must end as the second does, or else be reported and end as the third.
"""

from __future__ import annotations

import random
from dataclasses import dataclass

STARTS = {
    "int": "{n}",
    "long": "{n}L",
    "double": "{n}.5",
    "string": '"s{n}"',
    "List<int>": "[{n}]",
    "Pair": "new({n}, 1)",
}
UPDATES = {
    "int": ["{v} += {n};", "{v} = {v} * 3 % 1009 + {x};", "{v} ^= {x} + {n};", "{v}++;"],
    "long": ["{v} += {x} * {n}L;", "{v} -= {n};"],
    "double": ["{v} += {x} / 4.0;", "{v} *= 0.5;"],
    "string": ['{v} += "{n}";', '{v} = $"{{{x}}}{{{v}.Length}}";'],
    "List<int>": ["{v}.Add({x} + {n});"],
    "Pair": ["{v}.A += {n};", "{v} = new({v}.B + {x}, {v}.A);"],
}
NUMBERS = {
    "int": "{v}",
    "long": "(int){v}",
    "double": "(int){v}",
    "string": "{v}.Length",
    "List<int>": "{v}.Count",
    "Pair": "{v}.A",
}
WRAPPERS = [
    "{s}",
    "{s}",
    "if ({x} % 2 == 0) {{ {s} }}",
    "for (int k = 0; k < {n} % 3; k++) {{ {s} }}",
    "{{ int t = {x} + {n}; if (t > 5) {{ {s} }} }}",
    '{{ if (int.TryParse("{n}", out int parsed) && parsed > 3) {{ {s} }} }}',
    "foreach (int item in new List<int> {{ {n} }}) {{ {s} }}",
    "try {{ {s} }} catch (FormatException) {{ }}",
    "switch ({x} & 3) {{ case 1: {s} break; case 2: break; }}",
]

PROGRAM = """using System; using System.Collections.Generic; using System.Linq; using Graft;
record struct Pair(int A, int B);
static class Program
{
    static bool isEdited;
    static string path;
    static int moved;
    static readonly Stack<Action> Rest = new();
    static string Show(params object[] values) =>
        string.Join(" ", values.Select(value => value is List<int> list ? string.Join(",", list) : value));

    // Every method is under way when the last one applies the patch.
    static void Midway()
    {
        if (Rest.TryPop(out Action next)) next();
        else if (path != null) Test.Patch(path);
        isEdited = true;
    }

    static string Run(Func<string> method) { isEdited = false; return method(); }
    static string Drain(IEnumerator<string> items)
    {
        items.MoveNext(); items.MoveNext(); Midway();
        while (items.MoveNext()) ;
        return items.Current;
    }

    static void Main(string[] args)
    {
        (string Name, Func<string> Patched, Func<string> Edited, Func<string> Old)[] all = [CASES];
        var expected = all.Select(one => (Edited: Run(one.Edited), Old: Run(one.Old))).ToArray();
        var results = new string[all.Length];
        foreach (int i in Enumerable.Range(0, all.Length)) Rest.Push(() => results[i] = all[i].Patched());
        path = args[0];
        Midway();
        for (int i = 0; i < all.Length; i++)
        {
            bool isOld = Test.Report.Entries.Any(
                entry => entry.Outcome == PatchOutcome.RunsOldCode && entry.Name == "Program." + all[i].Name);
            if (results[i] != (isOld ? expected[i].Old : expected[i].Edited))
                Console.WriteLine($"BAD: {all[i].Name} gave {results[i]}, not {expected[i]}");
            moved += isOld ? 0 : 1;
        }
        Console.WriteLine(moved);
    }
METHODS
}
"""


@dataclass
class Method:
    chance: random.Random

    def __post_init__(self) -> None:
        self.variables = {
            f"v{i}": self.chance.choice(["int", "int", *STARTS]) for i in range(self.chance.randint(2, 6))
        }
        self.declarations = [
            f"{kind} {name} = {STARTS[kind].format(n=self.number())};"
            for name, kind in self.variables.items()
        ]
        self.old = [self.statement() for _ in range(self.chance.randint(2, 6))]
        self.new = list(self.old)
        for _ in range(self.chance.randint(1, 3)):
            at = self.chance.randrange(len(self.new) + 1)
            self.new[at : at + self.chance.randint(0, 1)] = [self.statement()][: self.chance.randint(0, 3)]
        self.new_declarations = list(self.declarations)
        if self.chance.random() < 0.3:
            self.chance.shuffle(self.new_declarations)

    def number(self) -> int:
        return self.chance.randint(0, 9)

    def operand(self) -> str:
        name = self.chance.choice(list(self.variables))
        return NUMBERS[self.variables[name]].format(v=name)

    def statement(self) -> str:
        name = self.chance.choice(list(self.variables))
        update = self.chance.choice(UPDATES[self.variables[name]]).format(
            v=name, n=self.number(), x=self.operand()
        )
        return self.chance.choice(WRAPPERS).format(s=update, n=self.number(), x=self.operand())

    def form(self, name: str, is_coroutine: bool, declarations: list[str], body: str) -> str:
        result = f"Show({', '.join(self.variables)})"
        pause = f"yield return {result};" if is_coroutine else "if (round == 1) Midway();"
        returns, end = ("IEnumerator<string>", "") if is_coroutine else ("string", f"return {result};")
        return (
            f"static {returns} {name}() {{ {' '.join(declarations)}\n"
            f"for (int round = 0; round < 4; round++) {{ {body}\n{pause} }} {end} }}\n"
        )

    def forms(self, name: str, is_coroutine: bool) -> str:
        old, new = " ".join(self.old), " ".join(self.new)
        return (
            f"#if V2\n{self.form(name, is_coroutine, self.new_declarations, new)}"
            f"#else\n{self.form(name, is_coroutine, self.declarations, old)}#endif\n"
            + self.form(
                f"{name}Edited",
                is_coroutine,
                self.declarations,
                f"if (isEdited) {{ {new} }} else {{ {old} }}",
            )
            + self.form(f"{name}Old", is_coroutine, self.declarations, old)
        )


def program(seed: int, count: int) -> str:
    """It prints a line for each fault, and then how many of the methods took their edits."""
    chance = random.Random(seed)
    methods, cases = "", []
    for number in range(count):
        name, is_coroutine = f"M{number}", number % 2 == 1
        methods += Method(chance).forms(name, is_coroutine)
        calls = (
            f"() => Drain({name}{form}())" if is_coroutine else name + form for form in ("", "Edited", "Old")
        )
        cases.append(f'("{name}", {", ".join(calls)})')
    return PROGRAM.replace("CASES", ",\n".join(cases)).replace("METHODS", methods)
