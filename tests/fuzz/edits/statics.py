"""Tuning tables, counters and other statics. Some are played with, and some are computed from others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .scene import Dice, Impossible, Name, Scene, edit, show


@dataclass(frozen=True)
class Form:
    type: str
    value: str  # Of the constant k, the scene's helpers, and the number of another static.
    play: str = ""  # Of the static x and the round n.
    number: str = ""  # Of the static x.
    fill: str = ""  # What a static constructor goes on to do with it.
    shown: str = "{x}"

    @property
    def registers(self) -> bool:
        """It joins its class's registry, and its value tells where."""
        return "Register" in self.value

    @property
    def is_assigned(self) -> bool:
        return self.play.startswith(("{x} ", "{x}.X", "Rules.Raise(ref {x},"))


FORMS = [
    Form("int", "{k}", "{x} += n;", "{x}"),
    Form("int", "{k}", "{x} += n; {x} -= n;", "{x}"),
    Form("double", "{k}.5", "{x} *= 2;", "(int){x}"),
    Form("decimal", "{k}.25m", "{x} += n;"),
    Form("string", '"text {k}"', "{x} += n;"),
    Form("TimeSpan", "TimeSpan.FromSeconds({k})", "{x} += TimeSpan.FromSeconds(n);"),
    Form("(int X, int Y)", "(1, {k})", "{x}.X += n;", "{x}.Y"),
    Form("int[]", "[1, 2, {k}, 4, 5]", "{x}[0] += n;", "{x}[2]"),
    Form(
        "int[]",
        "new int[{k} % 5 + 1]",
        "{x}[0] += n;",
        "{x}[0]",
        "for (int i = 0; i < {x}.Length; i++) {x}[i] = i + {k};",
    ),
    Form("int[]", "Enumerable.Range(1, 3).Select(i => i * {k}).ToArray()", "{x}[1] += n;", "{x}.Sum()"),
    Form("int[,]", "{{ {{ 1, 2 }}, {{ {k}, 4 }} }}", "{x}[0, 1] += n;", "{x}[1, 0]"),
    Form("int[][]", "[[1], [2, {k}]]", "{x}[1][0] += n;", "{x}[1][1]"),
    Form("List<int>", "[1, {k}]", "{x}.Add(n);", "{x}[1]"),
    Form("List<int>", "new()", "{x}.Clear();", "{x}[0]", "{x}.Add({k}); {x}.Add(2);"),
    Form("HashSet<string>", '["a", "b{k}"]', '{x}.Add("c" + n);'),
    Form(
        "Dictionary<string, int>",
        'new() {{ ["sword"] = {k}, ["bow"] = 7 }}',
        '{x}["bow"] += n;',
        '{x}["sword"]',
    ),
    Form("Func<int, string>", 'i => "call " + (i + {k})'),
    Form("{weapon}", "new({k})", "{x}.{damage} += n;", "{x}.{damage}"),
    Form("List<{weapon}>", "[new(1), new({k})]", "{x}[0].{damage} += n;", "{x}[1].{damage}"),
    Form("int", "{k}", "Rules.Raise(ref {x}, n);", "{x}"),
    Form("int[]", "[3, {k}, 1, 2]", "Rules.Raise(ref {x}.AsSpan()[0], n);", "{x}[1]"),
    Form("int[]", "[{k}, 1, 2]", "Array.Fill({x}, n);", "{x}[0]"),
    Form("List<int>", "new({k})", "((ICollection<int>){x}).Add(n);", "{x}.Count", "{x}.Add({k});"),
    Form("Queue<int>", "new([{k}, 2])", "{x}.Enqueue({x}.Dequeue() + n);", "{x}.Peek()"),
    Form("System.Text.StringBuilder", 'new("text {k}")', "{x}.Append(n);", "{x}.Length"),
    Form("IReadOnlyList<int>", "[1, {k}]", "", "{x}[1]"),
    Form("Lazy<int>", "new(() => {k})", "", "{x}.Value", shown="{x}.Value"),
    Form("object", "{k}", "{x} = n;", "(int){x}"),
    Form("int", "default", "{x} += n;", "{x}", "{x} = {k};"),
    Form("int", "Rules.Apply(x => x + {k})", "{x} += n;", "{x}"),
    Form("int", "((IRule)new {rule}()).Weigh({k})", "{x} += n;", "{x}"),
    Form("string", 'new {rule}() + " {k}"', "{x} += n;"),
    Form("int", "Table<long>.{generic} + {k}", "{x} += n;", "{x}"),
    Form("int", "Register({k})", "", "{x}"),
    Form("int", "Register({k})", "", "{x}"),
    Form("int", "Rules.{scale}({k})", "{x} += n;", "{x}"),
    Form("int", "Rules.{limit} + {k}", "{x} += n;", "{x}"),
    Form("int[]", "Rules.{curve}({k})", "{x}[0] += n;", "{x}[1]"),
]
DERIVED = [
    Form("int", "{other} * 2 + {k}", "{x} += n;", "{x}"),
    Form("List<int>", "[{other}, {k}]", "{x}.Add(n);", "{x}[0]"),
]


@dataclass(eq=False)
class Static:
    name: Name
    owner: Name
    form: Form
    constant: int
    other: Static | None
    played_from: int | None  # A round.
    declaration: str


class Statics(Scene):
    def __init__(self, dice: Dice) -> None:
        super().__init__(dice)
        # The second class may read the first, and may go unused for some rounds.
        self.classes = [dice.name(), dice.name()]
        self.wakes = dice.choice((0, 0, 0, 2))
        self.constants = {role: dice.constant() for role in "weapon scale limit curve rule generic".split()}
        self.helpers = {role: dice.name() for role in (*self.constants, "damage")}
        self.registries = {owner: dice.name() for owner in self.classes}
        self.registered: list[Name] = []  # Also those that have been removed.
        self.statics: list[Static] = []
        for _ in range(dice.randint(3, 6)):
            self.declare()

    def declare(self) -> Static:
        dice, owner = self.dice, self.dice.choice(self.classes)
        # What a restart makes of a value computed from one that has been played with is a matter of taste.
        sources = [
            static
            for static in self.statics
            if static.form.number and static.played_from is None
            if static.owner is not owner or not static.form.fill
            if static.owner in (owner, self.classes[0])
        ]
        other = dice.choice(sources) if sources and dice.one_in(4) else None
        form = dice.choice(DERIVED if other else FORMS)
        played_from = dice.choice((0, 0, 1, 3)) if form.play and dice.one_in(3) else None
        declarations = ["{type} {x}", "{type} {x} {{ get; set; }}"]
        if played_from is None or not form.is_assigned:
            declarations += ["readonly {type} {x}", "readonly {type} {x}", "{type} {x} {{ get; }}"]
        declaration = (
            declarations[0] if "(" in form.type or "ref {x}," in form.play else dice.choice(declarations)
        )
        static = Static(dice.name(), owner, form, dice.constant(), other, played_from, declaration)
        dice.insert(self.statics, static, self.statics.index(other) + 1 if other else 0)
        self.registered += [static.name] * form.registers
        return static

    def roles_in(self, static: Static) -> list[str]:
        return [role for role in self.helpers if f"{{{role}}}" in repr(static.form)]

    def used_roles(self) -> list[str]:
        return sorted({role for static in self.statics for role in self.roles_in(static)})

    @edit("static initializer", works=90, weight=12)
    def retune(self) -> list[Name]:
        static = self.target(self.statics)
        static.constant = self.dice.constant()
        return [static.name]

    @edit("what an initializer uses", works=80, weight=3)
    def edit_helper(self) -> list[Name]:
        role = self.dice.pick([role for role in self.used_roles() if role in self.constants])
        self.constants[role] = self.dice.constant()
        return [self.helpers[role]]

    @edit("add static", works=90, weight=4)
    def add(self) -> list[Name]:
        return [self.declare().name]

    @edit("remove static", works=90, weight=1, undo=False)
    def remove(self) -> list[Name]:
        if len(self.statics) < 3:
            raise Impossible
        needed = [static.other for static in self.statics]
        static = self.dice.pick([static for static in self.statics if static not in needed])
        self.statics.remove(static)
        return [static.name]

    @edit("reorder members", works=90, weight=1)
    def reorder(self) -> list[Name]:
        static = self.target([static for static in self.statics if not static.other])
        self.statics.remove(static)
        self.statics.insert(0, static)
        return [static.name]

    @edit("rename static", works=80, weight=3)
    def rename(self) -> list[Name]:
        return self.dice.rename(self.target(self.statics).name)

    @edit("move static", works=0, weight=1)
    def move(self) -> list[Name]:
        needed = [static.other for static in self.statics]
        static = self.target([static for static in self.statics if not static.other and static not in needed])
        if static.form.registers:
            raise Impossible
        static.owner = self.classes[static.owner is self.classes[0]]
        return [static.name]

    @edit("rename class", works=75, weight=1)
    def rename_class(self) -> list[Name]:
        return self.dice.rename(self.dice.choice(self.classes))

    @edit("rename method", works=75, weight=1)
    def rename_helper(self) -> list[Name]:
        roles = [role for role in self.used_roles() if role in ("scale", "curve")]
        return self.dice.rename(self.helpers[self.dice.pick(roles)])

    def text(self, static: Static, template: str, x: object = None) -> str:
        other = static.other and self.text(static.other, static.other.form.number)
        type = static.form.type.format(**self.helpers)
        x = x or f"{static.owner}.{static.name}"
        return template.format(k=static.constant, x=x, other=other, type=type, **self.helpers)

    def helper_source(self) -> Iterator[str]:
        name, k, used = self.helpers, self.constants, self.used_roles()
        if "weapon" in used:
            yield f"class {name['weapon']}(int power) {{"
            yield f"public int {name['damage']} = power + {k['weapon']};"
            yield f'public override string ToString() => "damage " + {name["damage"]};'
            yield "}"
        if "rule" in used:
            yield "interface IRule { int Weigh(int x); }"
            yield f"class {name['rule']} : IRule {{"
            yield f"public int Weigh(int x) => x * {k['rule']};"
            yield f'public override string ToString() => "rule {k["rule"]}";'
            yield "}"
        if "generic" in used:
            field = f"public static readonly int {name['generic']} = {k['generic']};"
            yield f"static class Table<T> {{ {field} }}"
        yield "static class Rules {"
        yield "public static void Raise(ref int x, int n) => x += n;"
        yield "public static int Apply(Func<int, int> function) => function(2);"
        yield f"public const int {name['limit']} = {k['limit']};"
        if "scale" in used:
            yield f"public static int {name['scale']}(int x) => x * {k['scale']};"
        if "curve" in used:
            yield f"public static int[] {name['curve']}(int x) {{"
            yield f"var all = new int[3]; for (int i = 0; i < 3; i++) all[i] = x + i * {k['curve']};"
            yield "return all;"
            yield "}"
        yield "}"

    def class_source(self, owner: Name) -> Iterator[str]:
        own = [static for static in self.statics if static.owner is owner]
        yield f"static class {owner} {{"
        registry = self.registries[owner]
        yield f"public static readonly List<int> {registry} = new();"
        yield f"static int Register(int x) {{ var all = {registry}; all.Add(x); return all.Count; }}"
        for static in own:
            yield self.text(static, f"public static {static.declaration} = {static.form.value};", static.name)
        fills = [self.text(static, static.form.fill) for static in own if static.form.fill]
        if fills:
            yield from (f"static {owner}() {{", *fills, "}")
        yield "}"

    def source(self) -> Iterator[str]:
        yield from self.helper_source()
        for owner in self.classes:
            yield from self.class_source(owner)
        yield "static class Scene {"
        yield "public static void ObserveStatics(int n, Action<string, object> show) {"
        for owner, wakes in zip(self.classes, (0, self.wakes)):
            yield f"if (n < {wakes}) return;"
            yield show(self.registries[owner], f"{owner}.{self.registries[owner]}")
            for static in self.statics:
                if static.owner is owner:
                    yield show(static.name, self.text(static, static.form.shown))
        yield "}"
        yield "public static void PlayStatics(int n, Action<int> played) {"
        for static in self.statics:
            if static.played_from is not None:
                play = self.text(static, static.form.play)
                yield f"if (n > {static.played_from}) {{ {play} played({static.name.identity}); }}"
        yield "}"
        yield "}"

    def inputs(self, static: Static) -> list[Name]:
        names = [static.owner, *(self.helpers[role] for role in self.roles_in(static))]
        if static.form.registers:
            names += [self.registries[static.owner], *self.registered]
        return names + ([static.other.name, *self.inputs(static.other)] if static.other else [])

    def observations(self) -> Iterator[tuple[Name, list[Name]]]:
        for static in self.statics:
            yield static.name, self.inputs(static)
        for owner, registry in self.registries.items():
            yield registry, [owner, *self.registered]
