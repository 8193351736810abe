"""An enum whose values live in a field, a box, a list and the keys of a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .scene import MAKE, OBSERVE, PLAY, Dice, Impossible, Kind, Name, Scene, edit, show


@dataclass(eq=False)
class Member:
    name: Name
    number: int  # Written out only if the enum is numbered.


class Enums(Scene):
    def __init__(self, dice: Dice) -> None:
        super().__init__(dice)
        self.enum, self.holder = dice.name(), dice.name()
        self.value, self.box, self.history, self.visits = (dice.name() for _ in range(4))
        self.is_numbered = dice.one_in(2)
        self.members = [self.new_member() for _ in range(dice.randint(3, 4))]
        self.retired: list[int] = []  # The numbers of removed members, which live values may still have.

    def new_member(self) -> Member:
        return Member(self.dice.name(), self.dice.constant())

    def can_tell(self, kinds: Sequence[Kind]) -> bool:
        """A member with the number of one that goes is that member, renamed."""
        return len(kinds) == 1 or self.remove not in kinds

    @edit("add enum member", works=90, weight=5, undo=False)
    def add(self) -> list[Name]:
        if self.retired and not self.is_numbered:
            raise Impossible
        member = self.new_member()
        self.dice.insert(self.members, member, 0 if self.is_numbered else len(self.members))
        return [member.name]

    @edit("rename enum member", works=90, weight=3)
    def rename(self) -> list[Name]:
        return self.dice.rename(self.dice.choice(self.members).name)

    @edit("rename class", works=75, weight=1)
    def rename_enum(self) -> list[Name]:
        return self.dice.rename(self.enum)

    @edit("reorder members", works=90, weight=1)
    def reorder(self) -> list[Name]:
        if not self.is_numbered:
            raise Impossible
        self.dice.swap(self.members)
        return []

    @edit("remove enum member", works=0, weight=1, undo=False)
    def remove(self) -> list[Name]:
        if len(self.members) < 4:
            raise Impossible
        member = self.members.pop()
        self.retired.append(member.number)
        return [member.name, self.enum]

    @edit("renumber enum", works=0, weight=4, trial=True)
    def renumber(self) -> list[Name]:
        dice = self.dice
        if self.retired and dice.one_in(2):
            self.members.append(Member(dice.name(), self.retired[-1]))
        elif self.is_numbered:
            dice.choice(self.members).number = dice.constant()
        elif dice.one_in(3):
            dice.swap(self.members)
        elif dice.one_in(2):
            self.members.pop(0)
        else:
            self.members.insert(dice.randrange(len(self.members)), self.new_member())
        return [self.enum, *(member.name for member in self.members)]

    def source(self) -> Iterator[str]:
        enum, holder = self.enum, self.holder
        members = (f"{each.name} = {each.number}" if self.is_numbered else each.name for each in self.members)
        yield f"enum {enum} {{ {', '.join(map(str, members))} }}"
        yield f"class {holder} {{"
        yield f"public {enum} {self.value};"
        yield f"public object {self.box};"
        yield f"public List<{enum}> {self.history} = new();"
        yield f"public Dictionary<{enum}, int> {self.visits} = new();"
        yield "}"
        yield "static class Scene {"
        yield f"static {enum}[] All => Enum.GetValues<{enum}>();"
        yield f"static {enum} Pick(int n) => All[n % All.Length];"
        arms = "".join(f"{enum}.{member.name} => {member.name.identity}, " for member in self.members)
        yield f"static int Judge({enum} value) => value switch {{ {arms}_ => 0 }};"
        yield f"{MAKE} => [new {holder} {{ {self.value} = Pick(n), {self.box} = Pick(n + 3) }}];"
        yield f"{OBSERVE} {{"
        yield f"var it = ({holder})thing;"
        yield show(self.value, f'it.{self.value} + " " + Judge(it.{self.value})')
        yield show(self.box, f'it.{self.box} + " " + (it.{self.box} is {enum})')
        yield from (show(name, f"it.{name}") for name in (self.history, self.visits))
        yield "}"
        yield f"{PLAY} {{"
        yield f"var it = ({holder})thing;"
        yield f"it.{self.history}?.Add(it.{self.value}); it.{self.visits}?[it.{self.value}] = n;"
        yield f"it.{self.value} = Pick(n * 5 + 1);"
        yield from ("}", "}")

    def observations(self) -> Iterator[tuple[Name, list[Name]]]:
        fields = [self.value, self.box, self.history, self.visits]
        for name in fields:
            yield name, [self.enum, self.value, *(member.name for member in self.members)]
