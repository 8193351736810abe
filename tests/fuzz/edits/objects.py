"""Live objects of a base class and two below it: their fields, properties, methods and interfaces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from .scene import MAKE, OBSERVE, PLAY, Dice, Impossible, Name, Scene, edit, show

# By type: an initializer of the constant k, and what a round n does to the member x.
FORMS = {
    "int": ("{k}", "{x} += n * {step};"),
    "long": ("{k}", "{x} += n * {step};"),
    "double": ("{k}.5", "{x} += n * {step};"),
    "string": ('"text {k}"', '{x} += "+" + n * {step};'),
    "int?": ("{k}", "{x} += n * {step};"),
    "(int, string)": ('({k}, "pair")', "{x} = ({x}.Item1 + n * {step}, {x}.Item2);"),
    "int[]": ("[1, {k}, 3, 4]", "{x}?[0] += n * {step};"),
    "List<int>": ("new() {{ {k} }}", "{x}?.Add(n * {step});"),
    "Dictionary<int, int>": ("new() {{ [0] = {k} }}", "{x}?[n] = {step};"),
}
PLACES = {"Inner": "namespace Inner {", "Outer": "static partial class Outer {"}


@dataclass(eq=False)
class Class:
    name: Name
    speech: int | None  # The constant in its override, if it has one.
    is_generic: bool = False
    interfaces: dict[Interface, str] = field(default_factory=dict)  # And how it implements each.
    place: str = ""  # What it is in, within the scene: one of PLACES.

    def __str__(self) -> str:
        return f"{self.place}{'.' * bool(self.place)}{self.name}{'<string>' * self.is_generic}"


@dataclass(eq=False)
class Member:
    name: Name
    owner: Class
    type: str
    constant: int | None  # In its initializer, if it has one.
    is_property: bool
    store: str  # What the constructor sets it to, if anything.
    # A private one is used through these two methods alone.
    reader: Name | None
    writer: Name | None


@dataclass(eq=False)
class Interface:
    name: Name
    method: Name
    constant: int
    is_generic: bool

    def __str__(self) -> str:
        return f"{self.name}{'<int>' * self.is_generic}"


class Objects(Scene):
    def __init__(self, dice: Dice) -> None:
        super().__init__(dice)
        self.base = Class(dice.name(), dice.constant())
        self.classes = [
            self.base,
            Class(dice.name(), dice.constant()),
            Class(dice.name(), None, dice.one_in(2)),
        ]
        self.speak = dice.name()
        self.members: list[Member] = []
        for _ in range(dice.randint(3, 5)):
            self.declare()
        self.interfaces = [self.new_interface()]
        if dice.one_in(2):
            self.implement()

    def declare(self) -> Member:
        dice = self.dice
        type = dice.choice(["int", "int", "int", *FORMS])
        reader, writer = (dice.name(), dice.name()) if dice.one_in(2) else (None, None)
        constant = None if dice.one_in(5) else dice.constant()
        store = dice.choice(("", "", "", "", "n + 1", "77")) if type == "int" else ""
        owner = dice.choice(self.classes)
        member = Member(dice.name(), owner, type, constant, dice.one_in(3), store, reader, writer)
        dice.insert(self.members, member)
        return member

    def new_interface(self) -> Interface:
        return Interface(self.dice.name(), self.dice.name(), self.dice.constant(), self.dice.one_in(3))

    def implement(self) -> list[Name]:
        dice = self.dice
        owner = dice.choice(self.classes)
        lacking = [interface for interface in self.interfaces if interface not in owner.interfaces]
        if not lacking or dice.one_in(3):
            lacking = [self.new_interface()]
            self.interfaces += lacking
        interface = dice.choice(lacking)
        owner.interfaces[interface] = dice.choice(("implicit", "explicit", "default"))
        return [interface.name, interface.method]

    @edit("instance initializer", works=0, weight=3)
    def retune(self) -> list[Name]:
        member = self.target([member for member in self.members if not member.store])
        member.constant = self.dice.constant()
        return [member.name]

    @edit("add field or property", works=80, weight=6)
    def add(self) -> list[Name]:
        return [self.declare().name]

    @edit("remove field or property", works=90, undo=False)
    def remove(self) -> list[Name]:
        if len(self.members) < 3:
            raise Impossible
        return [self.members.pop(self.dice.randrange(len(self.members))).name]

    @edit("rename field", works=75, weight=4)
    def rename_field(self) -> list[Name]:
        return self.dice.rename(self.target([each for each in self.members if not each.is_property]).name)

    @edit("rename property", works=70, weight=4)
    def rename_property(self) -> list[Name]:
        return self.dice.rename(self.target([each for each in self.members if each.is_property]).name)

    @edit("rename method", works=75)
    def rename_method(self) -> list[Name]:
        accessors = [name for member in self.members for name in (member.reader, member.writer) if name]
        return self.dice.rename(self.dice.choice([self.speak, self.interfaces[0].method, *accessors]))

    @edit("rename class", works=75, weight=3)
    def rename_class(self) -> list[Name]:
        return self.dice.rename(self.dice.choice(self.classes).name)

    @edit("move class", works=0, weight=1)
    def move_class(self) -> list[Name]:
        owner = self.dice.choice(self.classes[1:])
        owner.place = self.dice.choice([place for place in ("", *PLACES) if place != owner.place])
        return [owner.name]

    @edit("reshape field", works=0)
    def reshape(self) -> list[Name]:
        member = self.target(self.members)
        if member.type == "int" and self.dice.one_in(2):
            member.type = "long"
        elif member.owner is not self.base and self.dice.one_in(2):
            member.owner = self.base
        else:
            member.is_property = not member.is_property
        return [member.name]

    @edit("reorder members", works=90, weight=1)
    def reorder(self) -> list[Name]:
        self.dice.swap(self.members)
        return []

    @edit("method or override", works=90)
    def edit_override(self) -> list[Name]:
        owner = self.dice.choice(self.classes)
        is_dropped = owner is not self.base and owner.speech and self.dice.one_in(2)
        owner.speech = None if is_dropped else self.dice.constant()
        return [self.speak]

    @edit("add interface", works=90, weight=4, undo=False)
    def add_interface(self) -> list[Name]:
        return self.implement()

    @edit("remove interface", works=0, weight=1, trial=True)
    def remove_interface(self) -> list[Name]:
        owner = self.dice.pick([each for each in self.classes if each.interfaces])
        return [owner.name, owner.interfaces.popitem()[0].name]

    @staticmethod
    def play(member: Member, x: str) -> str:
        return FORMS[member.type][1].format(x=x, step=member.name.identity)

    def member_source(self, member: Member) -> Iterator[str]:
        value = f" = {FORMS[member.type][0].format(k=member.constant)};" if member.constant else ""
        rest = " { get; set; }" + value if member.is_property else value or ";"
        yield f"{'private' if member.reader else 'public'} {member.type} {member.name}{rest}"
        if member.reader:
            yield f"public {member.type} {member.reader}() => {member.name};"
            yield f"public void {member.writer}(int n) {{ {self.play(member, str(member.name))} }}"

    def class_source(self, owner: Class) -> Iterator[str]:
        is_base = owner is self.base
        own = [member for member in self.members if member.owner is owner]
        parents = ", ".join(map(str, [*[self.base][is_base:], *owner.interfaces]))
        head = f"internal {'abstract' if is_base else 'sealed'} class {owner.name}{'<T>' * owner.is_generic}"
        yield f"{head}{' : ' * bool(parents)}{parents} {{"
        for member in own:
            yield from self.member_source(member)
        stores = "".join(f"{each.name} = {each.store} + {each.name.identity}; " for each in own if each.store)
        yield f"public {owner.name}(int n){'' if is_base else ' : base(n)'} {{ {stores}}}"
        if owner.is_generic:
            yield f"public {owner.name}() : base(0) {{ }}"
        if owner.speech:
            yield f"public {'virtual' if is_base else 'override'} int {self.speak}() => {owner.speech};"
        for interface, style in owner.interfaces.items():
            start = "public int " if style == "implicit" else f"int {interface}."
            if style != "default":
                yield f"{start}{interface.method}() => {interface.constant} + {owner.name.identity};"
        yield "}"

    def uses(self, is_playing: bool) -> Iterator[str]:
        for member in self.members:
            it = f"(({member.owner})thing)"
            if is_playing:
                use = (
                    f"{it}.{member.writer}(n);" if member.writer else self.play(member, f"{it}.{member.name}")
                )
            else:
                use = show(member.name, f"{it}.{member.reader}()" if member.reader else f"{it}.{member.name}")
            yield f"if (thing is {member.owner}) {use}"

    def source(self) -> Iterator[str]:
        for interface in self.interfaces:
            head = f"interface {interface.name}{'<T>' * interface.is_generic}"
            yield f"{head} {{ int {interface.method}() => {interface.constant}; }}"
        for owner in self.classes:
            source = self.class_source(owner)
            yield from (PLACES[owner.place], *source, "}") if owner.place else source
        yield "static class Scene {"
        yield f"{MAKE} => [{', '.join(f'new {each}(n)' for each in self.classes[1:])}];"
        yield f"{OBSERVE} {{"
        tests = "".join(f" + (thing is {each})" for each in self.classes)
        yield show(self.base.name, f"thing.GetType().Name{tests}")
        yield show(self.speak, f"(thing as {self.base})?.{self.speak}()")
        for interface in self.interfaces:
            yield show(interface.method, f"(thing as {interface})?.{interface.method}()")
            yield show(interface.name, f"typeof({interface}).IsInstanceOfType(thing)")
        yield from (*self.uses(False), "}", f"{PLAY} {{", *self.uses(True), "}", "}")

    def observations(self) -> Iterator[tuple[Name, list[Name]]]:
        classes = [each.name for each in self.classes]
        for name in self.base.name, self.speak, *(member.name for member in self.members):
            yield name, classes
        for interface in self.interfaces:
            yield interface.name, classes
            yield interface.method, [interface.name, *classes]
