"""A type with a primary constructor, whose values live in a field, a list and a box."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .scene import MAKE, OBSERVE, PLAY, Dice, Impossible, Kind, Name, Scene, edit, show


class Records(Scene):
    def __init__(self, dice: Dice) -> None:
        super().__init__(dice)
        self.form = dice.choice(("struct", "record struct", "record", "class"))
        self.type, self.holder, self.interface = dice.name(), dice.name(), dice.name()
        self.value, self.box, self.list = dice.name(), dice.name(), dice.name()
        self.members = [dice.name() for _ in range(dice.randint(2, 3))]
        self.has_interface = False

    def can_tell(self, kinds: Sequence[Kind]) -> bool:
        """Parameters that change both place and name have only changed their uses."""
        return len(kinds) == 1 or self.reorder not in kinds

    def require(self, is_struct: bool) -> None:
        if self.form.endswith("struct") != is_struct:
            raise Impossible

    @edit("rename parameter", works=80, weight=4)
    def rename(self) -> list[Name]:
        return self.dice.rename(self.dice.choice(self.members))

    @edit("rename class", works=75)
    def rename_type(self) -> list[Name]:
        return self.dice.rename(self.type)

    @edit("rename field", works=75, weight=1)
    def rename_field(self) -> list[Name]:
        return self.dice.rename(self.dice.choice([self.value, self.box, self.list]))

    @edit("add interface", works=90, undo=False)
    def add_interface(self) -> list[Name]:
        if self.has_interface:
            raise Impossible
        self.has_interface = True
        return [self.interface]

    @edit("add parameter", works=0, weight=1)
    def add(self) -> list[Name]:
        self.require(is_struct=False)
        self.dice.insert(self.members, name := self.dice.name())
        return [name]

    @edit("reorder members", works=90, weight=1)
    def reorder(self) -> list[Name]:
        self.require(is_struct=False)
        self.dice.swap(self.members)
        return []

    @edit("struct's layout", works=0, trial=True)
    def lay_out(self) -> list[Name]:
        self.require(is_struct=True)
        if self.dice.one_in(2):
            self.dice.swap(self.members)
        else:
            self.dice.insert(self.members, self.dice.name())
        return [self.type, *self.members]

    def type_source(self) -> Iterator[str]:
        parameters = ", ".join(f"int {name}" for name in self.members)
        yield f"interface {self.interface} {{ int Weigh(); }}"
        yield f"{self.form} {self.type}({parameters}){f' : {self.interface}' * self.has_interface} {{"
        for name in self.members:
            yield f"public int Get{name.identity}() => {name};"
        if self.has_interface:
            yield f"public int Weigh() => {self.interface.identity};"
        yield "}"

    def source(self) -> Iterator[str]:
        yield from self.type_source()
        yield f"class {self.holder} {{"
        yield f"public {self.type} {self.value};"
        yield f"public object {self.box};"
        yield f"public List<{self.type}> {self.list} = new();"
        yield "}"
        arguments = ", ".join(f"n + {name.identity}" for name in self.members)
        yield "static class Scene {"
        yield f"static {self.type} New(int n) => new({arguments});"
        yield f"{MAKE} => [new {self.holder} {{ {self.value} = New(n), {self.box} = New(n + 100) }}];"
        yield f"{OBSERVE} {{"
        yield f"var it = ({self.holder})thing;"
        yield show(self.value, f"Equals(it.{self.value}, default({self.type}))")
        yield show(self.list, f"it.{self.list}?.Count")
        yield show(self.box, f"it.{self.box} is {self.type}")
        yield show(self.interface, f"(it.{self.box} as {self.interface})?.Weigh()")
        for name in self.members:
            yield show(name, f"it.{self.value}.Get{name.identity}()")
            yield show(name, f"(({self.type})it.{self.box}).Get{name.identity}()")
            yield f"foreach (var item in it.{self.list}) {show(name, f'item.Get{name.identity}()')}"
        yield "}"
        yield f"{PLAY} {{"
        yield f"var it = ({self.holder})thing;"
        yield f"it.{self.list}.Add(it.{self.value}); it.{self.value} = New(n * 7);"
        yield from ("}", "}")

    def observations(self) -> Iterator[tuple[Name, list[Name]]]:
        for name in self.value, self.list, self.box:
            yield name, [self.type, self.value]
        for name in self.interface, *self.members:
            yield name, [self.type, self.value, self.box, self.list]
