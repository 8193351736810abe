"""An iterator or async method that never ends. At each stop it tells where it is, and all its variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .scene import MAKE, Dice, Impossible, Kind, Memory, Name, Scene, edit

LOOPS = (
    "for (int {0} = 0; {0} < 2; {0}++)",
    "foreach (int {0} in new[] {{ 5, 6 }})",
    "foreach (int {0} in new List<int> {{ 7, 8 }})",
)


@dataclass(eq=False)
class Stop:
    name: Name
    constant: int
    index: Name | None  # Of a loop around it.
    loop: str
    is_guarded: bool  # By a finally block.
    extra: int | None = None  # In a statement after it.


class Coroutines(Scene):
    memory = Memory.FOR_GOOD

    def __init__(self, dice: Dice) -> None:
        super().__init__(dice)
        self.actor, self.method = dice.name(), dice.name()
        self.form = dice.choice(("IEnumerator", "IEnumerable", "async"))
        self.variables = [dice.name() for _ in range(dice.randint(1, 2))]
        self.stops = [self.new_stop() for _ in range(dice.randint(2, 3))]

    def new_stop(self) -> Stop:
        dice = self.dice
        index = dice.name() if dice.one_in(3) else None
        return Stop(dice.name(), dice.constant(), index, dice.choice(LOOPS), dice.one_in(6))

    def can_tell(self, kinds: Sequence[Kind]) -> bool:
        """One stop or variable in the place of another is an edited stop, or a renamed variable."""
        chosen = set(kinds)
        if {self.add_stop, self.remove_stop} <= chosen or {self.add_variable, self.remove_variable} <= chosen:
            return False
        return len(kinds) == 1 or not {self.reorder, self.replace} & chosen

    @edit("edit coroutine", works=60, weight=12)
    def retune(self) -> list[Name]:
        stop = self.target(self.stops)
        if self.dice.one_in(3):
            stop.extra = None if stop.extra else self.dice.constant()
        else:
            stop.constant = self.dice.constant()
        return [self.method]

    @edit("add or remove a yield", works=0, weight=1)
    def add_stop(self) -> list[Name]:
        self.dice.insert(self.stops, self.new_stop())
        return [self.method]

    @edit("add or remove a yield", works=0, weight=1)
    def remove_stop(self) -> list[Name]:
        if len(self.stops) < 3:
            raise Impossible
        self.stops.pop(self.dice.randrange(len(self.stops)))
        return [self.method]

    @edit("add or remove a yield", works=0, weight=1)
    def replace(self) -> list[Name]:
        self.stops = [*self.stops[1:], self.new_stop()]
        return [self.method]

    @edit("reorder or guard yields", works=0, weight=1)
    def reorder(self) -> list[Name]:
        self.dice.swap(self.stops)
        return [self.method]

    @edit("reorder or guard yields", works=0, weight=1)
    def guard(self) -> list[Name]:
        stop = self.target(self.stops)
        stop.is_guarded = not stop.is_guarded
        return [self.method]

    @edit("coroutine's variables", works=0, weight=1)
    def add_variable(self) -> list[Name]:
        self.dice.insert(self.variables, self.dice.name())
        return [self.method]

    @edit("coroutine's variables", works=0, weight=1, undo=False)
    def remove_variable(self) -> list[Name]:
        self.variables.remove(self.dice.pick(self.variables[1:]))
        return [self.method]

    @edit("rename variable", works=0, weight=1)
    def rename_variable(self) -> list[Name]:
        return [*self.dice.rename(self.dice.choice(self.variables)), self.method]

    @edit("rename method", works=75, weight=1)
    def rename_method(self) -> list[Name]:
        return self.dice.rename(self.method)

    @edit("rename class", works=75, weight=1)
    def rename_class(self) -> list[Name]:
        return self.dice.rename(self.actor)

    def stop_source(self, stop: Stop) -> Iterator[str]:
        first = self.variables[0]
        shown = "".join(f' + " " + {name}' for name in self.variables)
        place = f'"{self.method.identity}:{stop.name.identity}"' + (
            f' + "." + {stop.index}' if stop.index else ""
        )
        text = f'{place} + " " + (n + {stop.constant}){shown}'
        text = f"await say({text});" if self.form == "async" else f"yield return {text};"
        if stop.index:
            text = f"{stop.loop.format(stop.index)} {text}"
        yield f"try {{ {text} }} finally {{ {first} += {stop.name.identity}; }}" if stop.is_guarded else text
        yield " ".join(f"{name} += {name.identity + stop.constant};" for name in self.variables)
        if stop.extra:
            yield f"if ({first} % 2 == 0) {first} += {stop.extra};"

    def source(self) -> Iterator[str]:
        yield f"class {self.actor}(int n) {{"
        start = f"new {self.actor}(n).{self.method}"
        if self.form == "async":
            yield f"public async Task {self.method}(Func<string, Task> say) {{"
            start = f"new Func<Func<string, Task>, Task>({start})"
        else:
            yield f"public {self.form}<string> {self.method}() {{"
            start += "().GetEnumerator()" if self.form == "IEnumerable" else "()"
        yield from (f"int {name} = {name.identity};" for name in self.variables)
        yield "while (true) {"
        for stop in self.stops:
            yield from self.stop_source(stop)
        yield from ("}", "}", "}", "static class Scene {", f"{MAKE} => [{start}];", "}")

    def observations(self) -> Iterator[tuple[Name, list[Name]]]:
        yield self.method, [self.actor]
