"""A method that hands out delegates, which live on. Each answers with its own identity first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .scene import MAKE, Dice, Impossible, Kind, Memory, Name, Scene, edit

# Where a delegate goes. The first three tell it from its neighbours.
DESTINATIONS = {
    "table": 'table["key {identity}"] = {function};',
    "call": 'Bind("button {identity}", {function});',
    "field": "on{identity} = {function};",
    "list": "list.Add({function});",
    "event": "Raised += {function};",
}


@dataclass(eq=False)
class Handler:
    name: Name
    form: str
    destination: str
    is_in_block: bool
    constant: int
    reads: list[Name]


class Lambdas(Scene):
    memory = Memory.UNTIL_IT_FOLLOWS_AN_EDIT

    def __init__(self, dice: Dice) -> None:
        super().__init__(dice)
        self.menu, self.wire, self.size = dice.name(), dice.name(), dice.name()
        self.first, self.second, self.count, self.inner = (dice.name() for _ in range(4))
        # The lambda that changes `count`, which is never edited.
        self.counter = dice.name() if dice.one_in(2) else None
        # Either the class or the method may be generic.
        self.class_suffix, self.method_suffix = dice.choice((("", ""), ("", ""), ("<T>", ""), ("", "<T>")))
        self.has_option = False
        self.is_keyed = dice.one_in(2)
        self.destinations = dice.sample(list(DESTINATIONS)[: 3 if self.is_keyed else 5], dice.randint(1, 2))
        self.handlers: list[Handler] = []
        for _ in range(dice.randint(2, 4)):
            self.handlers.append(self.new_handler())

    def visible(self, handler: Handler) -> list[Name]:
        if handler.form == "method":
            return [self.size]
        names = [self.size, self.first, self.second]
        return names + [self.count] * bool(self.counter) + [self.inner] * handler.is_in_block

    def new_handler(self) -> Handler:
        dice = self.dice
        form = dice.choice(["lambda"] * 5 + ["nested", "local", "method"])
        destination = dice.choice(self.destinations)
        handler = Handler(dice.name(), form, destination, dice.one_in(5), dice.constant(), [])
        handler.reads = [name for name in self.visible(handler) if dice.one_in(3)]
        return handler

    def can_tell(self, kinds: Sequence[Kind]) -> bool:
        """In a list, one lambda in the place of another is an edited lambda."""
        if self.is_keyed or len(kinds) == 1:
            return True
        return not {self.replace, self.reorder} & set(kinds) and not {self.add, self.remove} <= set(kinds)

    def touched(self, handler: Handler) -> list[Name]:
        return [handler.name, self.wire]

    @edit("edit lambda", works=60, weight=8)
    def retune(self) -> list[Name]:
        handler = self.target(self.handlers)
        handler.constant = self.dice.constant()
        return self.touched(handler)

    @edit("add lambda", works=60, weight=3)
    def add(self) -> list[Name]:
        handler = self.new_handler()
        self.dice.insert(self.handlers, handler)
        return self.touched(handler)

    @edit("remove lambda", works=0)
    def remove(self) -> list[Name]:
        if len(self.handlers) < 3:
            raise Impossible
        return self.touched(self.handlers.pop(self.dice.randrange(len(self.handlers))))

    @edit("remove one lambda, add another", works=0, weight=1)
    def replace(self) -> list[Name]:
        """It takes a neighbour in the same list to show that the new one is not the old one, edited."""
        (first, *rest), last = self.handlers, self.new_handler()
        share_a_list = first.destination == last.destination and first.destination in ("list", "event")
        if share_a_list and all(each.destination != first.destination for each in rest):
            raise Impossible
        self.handlers = [*rest, last]
        return self.touched(first)

    @edit("reorder lambdas", works=60)
    def reorder(self) -> list[Name]:
        self.dice.swap(self.handlers)
        return [self.wire]

    @edit("change captures", works=30, weight=4)
    def recapture(self) -> list[Name]:
        handler = self.target(self.handlers)
        name = self.dice.choice(self.visible(handler))
        (handler.reads.remove if name in handler.reads else handler.reads.append)(name)
        return self.touched(handler)

    @edit("rename variable", works=0, weight=1)
    def rename_variable(self) -> list[Name]:
        names = [name for handler in self.handlers for name in handler.reads if name is not self.size]
        return [*self.dice.rename(self.dice.pick(names)), self.wire]

    @edit("rename method", works=75)
    def rename_method(self) -> list[Name]:
        named = [handler.name for handler in self.handlers if handler.form in ("local", "method")]
        return self.dice.rename(self.dice.choice([self.wire, *named]))

    @edit("add parameter", works=0, weight=1)
    def resign(self) -> list[Name]:
        self.has_option = not self.has_option
        return [self.wire]

    @edit("rename class", works=75, weight=1)
    def rename_class(self) -> list[Name]:
        return self.dice.rename(self.menu)

    @staticmethod
    def body(handler: Handler) -> str:
        terms = "".join(f" + {name} * {name.identity}" for name in handler.reads)
        total = f"x + {handler.constant}{terms}"
        return (
            f'"{handler.name.identity}:" + ({f"Call(() => {total})" if handler.form == "nested" else total})'
        )

    def wiring(self, handler: Handler) -> str:
        function = str(handler.name) if handler.form in ("local", "method") else f"x => {self.body(handler)}"
        text = DESTINATIONS[handler.destination].format(identity=handler.name.identity, function=function)
        if handler.form == "local":
            text += f" string {handler.name}(int x) => {self.body(handler)};"
        return f"{{ int {self.inner} = {self.first} + 7; {text} }}" if handler.is_in_block else text

    def source(self) -> Iterator[str]:
        fields = [each.name.identity for each in self.handlers if each.destination == "field"]
        yield f"class {self.menu}{self.class_suffix}(int n) {{"
        yield f"int {self.size} = n + 3;"
        yield "readonly Dictionary<string, Func<int, string>> table = new();"
        yield "readonly List<Func<int, string>> list = new();"
        yield "event Func<int, string> Raised;"
        yield from (f"Func<int, string> on{identity};" for identity in fields)
        yield "void Bind(string button, Func<int, string> handler) => table[button] = handler;"
        yield "static int Call(Func<int> function) => function();"
        for handler in self.handlers:
            if handler.form == "method":
                yield f"string {handler.name}(int x) => {self.body(handler)};"
        parameters = f"int {self.first}, int {self.second}{', bool option = false' * self.has_option}"
        yield f"public void {self.wire}{self.method_suffix}({parameters}) {{"
        if self.counter:
            yield f"int {self.count} = 1;"
            yield f'table["count"] = x => "{self.counter.identity}:" + ({self.count} += x);'
        yield from map(self.wiring, self.handlers)
        yield "}"
        yield "public object[] All() {"
        yield "var all = new List<object>(list); all.AddRange(table.Values);"
        yield "if (Raised != null) all.AddRange(Raised.GetInvocationList());"
        # A field whose uses were just those of one that went would be that field, renamed.
        yield from (f'all.Add(on{identity} ?? (object)"no {identity}");' for identity in fields)
        yield from ("return all.ToArray();", "}", "}")
        yield "static class Scene {"
        yield f"{MAKE} {{"
        yield f"var menu = new {self.menu}{self.class_suffix.replace('T', 'string')}(n);"
        yield f"menu.{self.wire}{self.method_suffix.replace('T', 'long')}(n + 1, n + 20); return menu.All();"
        yield from ("}", "}")

    def observations(self) -> Iterator[tuple[Name, list[Name]]]:
        for name in [handler.name for handler in self.handlers] + ([self.counter] if self.counter else []):
            yield name, [self.wire, self.menu]
