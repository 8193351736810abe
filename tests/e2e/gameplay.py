"""A programmer edits a game under `graft watch`, and rebuilds it with `dotnet build` after each edit."""

from __future__ import annotations

import contextlib
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from devkit import dotnet, process

from ._helpers import SCENARIOS
from ._watching import Watched, watching


@dataclass(frozen=True)
class Edit:
    """Replaces text. The answer to the last word of `question` goes from `before`, if given, to `after`."""

    title: str
    replacements: dict[str, str]
    question: str
    before: str | None
    after: str
    report: list[str]  # "outcome: name". One that ends in "..." stands for the rest of that outcome.
    file: str = "Dungeon.cs"


EDITS = [
    Edit("a body", {"Attack() => 10": "Attack() => 25"}, "Attack", "10", "25", ["went in: Hero.Attack"]),
    Edit(
        "the main loop",
        {"? turn :": '? $"turn {turn}" :'},
        "Attack Turn",
        "5",
        "turn 7",
        ["went in: the top-level statements"],
    ),
    Edit("a comment", {"class Crate": "// Wooden.\nclass Crate"}, "Attack", None, "25", []),
    Edit(
        "a constant",
        {"MaxLevel = 50": "MaxLevel = 60"},
        "Limit",
        "50",
        "60",
        ["went in: Ask.Limit", "went in: Tuning.MaxLevel"],
    ),
    Edit(
        "a tuning value",
        {"Damage = 10": "Damage = 15"},
        "Wound",
        "20",
        "5",
        ["initialized again: Tuning.Damage"],
    ),
    Edit(
        "a tuning table",
        {'["shield"] = 60': '["shield"] = 75, ["bow"] = 40'},
        "Prices",
        "100 60",
        "100 75 40",
        ["initialized again: Tuning.Prices"],
    ),
    Edit(
        "a static that was played with",
        {"Lives = 3": "Lives = 9"},
        "Die",
        "2",
        "1",
        ["no effect: Score.Lives"],
    ),
    Edit(
        "an added static",
        {
            "Lives = 9;": "Lives = 9;\n    public static readonly int[] Bonuses = [1, 2, 4];",
            "Limit() => Tuning.MaxLevel": "Limit() => Tuning.MaxLevel + Score.Bonuses.Sum()",
        },
        "Limit",
        None,
        "67",
        ["went in: Ask.Limit", "went in: Score.Bonuses"],
    ),
    Edit(
        "an added property",
        {"public int Earn()": "public int Mana { get; set; } = 40;\n    public int Earn()"},
        "Hero",
        '{"Name":"Ada"}',
        '{"Name":"Ada","Mana":40}',
        ["went in: Hero.Mana", "went in: the constructor of Hero"],
    ),
    Edit("a renamed field", {"coins": "gold"}, "Earn", "5", "10", ["went in: Hero.gold"]),
    Edit(
        "a renamed property",
        {"string Name {": "string Title {", "Hero.Name": "Hero.Title"},
        "Hero",
        None,
        '{"Title":"Ada","Mana":40}',
        ["went in: Hero.Title"],
    ),
    Edit(
        "a renamed class",
        {"Goblin": "Orc"},
        "Things",
        "Goblin Chief Crate",
        "Orc Chief Crate",
        ["went in: Orc"],
    ),
    Edit(
        "an added override",
        {"Orc { }": 'Orc { public override string Cry() => "charge"; }'},
        "Cries",
        "grr grr",
        "grr charge",
        ["went in: Chief.Cry"],
    ),
    Edit(
        "an added interface",
        {"class Crate { }": 'class Crate : IBreakable { public string Break() => "splinters"; }'},
        "Smash",
        "",
        "splinters",
        ["went in: Crate", "went in: Crate.Break"],
    ),
    Edit(
        "a handler",
        {'"saved"': '"saved!"'},
        "Press",
        "saved loaded",
        "saved! loaded",
        ["went in: a lambda in World.Begin"],
    ),
    Edit(
        "a handler in front of the others",
        {'Buttons["save"]': 'Buttons["erase"] = () => "erased";\n        Buttons["save"]'},
        "Press",
        None,
        "saved! loaded",
        ["went in: World.Begin"],
    ),
    Edit(
        "a removed handler",
        {'Buttons["load"] = () => "loaded";': ""},
        "Press",
        None,
        "saved! loaded",
        ["went in: World.Begin", "runs old code: a lambda in World.Begin"],
    ),
    Edit(
        "a suspended iterator",
        {'$"step {step}"': '$"stride {step}"'},
        "Patrol",
        "step 1",
        "stride 2",
        ["went in: World.Walk"],
    ),
    Edit(
        "a waiting task",
        {"{rings} gold": "{rings * 50} gold"},
        "Ring",
        None,
        "100 gold",
        ["went in: World.Wait"],
    ),
    Edit(
        "an added enum member",
        {"Calm, Angry": "Calm, Angry, Afraid"},
        "Moods",
        "Angry of 2",
        "Angry of 3",
        ["went in: Mood.Afraid"],
    ),
    Edit(
        "an added Equals",
        {"=> text;": "=> text;\n    public override bool Equals(object o) => (o as Tag)?.Text == text;"},
        "Same",
        "False",
        "True",
        ["went in: Tag.Equals", "warning: Tag.Equals"],
    ),
    Edit(
        "a property of a saved game",
        {"int Level { get; set; }": "int Level { get; set; }\n    public int Gold { get; set; }"},
        "Load",
        '{"Level":2}',
        '{"Level":2,"Gold":9}',
        ["went in: SaveGame.Gold", "went in: ..."],
    ),
    Edit(
        "a level file", {"#..#": "#.@#"}, "Level", "#..#", "#.@#", ["went in: Dungeon.level.txt"], "level.txt"
    ),
    Edit(
        "a text",
        {"Hello": "Hail"},
        "Greet",
        "Hello, Ada",
        "Hail, Ada",
        ["went in: Dungeon.Text.resources"],
        "Text.restext",
    ),
    Edit(
        "a renumbered enum",
        {"Calm, Angry, Afraid": "Calm, Afraid, Angry"},
        "Moods",
        None,
        "Angry of 3",
        ["refused: Mood.Afraid", "refused: Mood.Angry"],
    ),
    Edit(
        "a struct",
        {"int Height;": "int Height, Water;"},
        "Attack",
        None,
        "25",
        ["refused: Cell", "refused: ..."],
    ),
]

# None of these programs runs long enough for optimizing to pay.
QUICK_START = {"DOTNET_TieredPGO": "0", "DOTNET_TC_CallCounting": "0", "DOTNET_gcServer": "0"}


@contextlib.contextmanager
def builder(project: Path) -> Iterator[Callable[..., None]]:
    """Runs `dotnet build` with a compiler server of its own, which it stops."""
    pipe = uuid.uuid4().hex
    command: list[process.Word] = [dotnet.host(), "build", project, "--output", project / "out"]
    command += [
        "-nodeReuse:false",
        "-maxCpuCount:1",
        "-p:UseSharedCompilation=true",
        f"-p:SharedCompilationId={pipe}",
    ]

    def build(*options: str) -> None:
        process.run([*command, *options], timeout=600, env=QUICK_START).require_success("dotnet build")

    try:
        yield build
    finally:
        server = dotnet.csc().with_name("VBCSCompiler.dll")
        process.run([dotnet.host(), server, f"-pipename:{pipe}", "-shutdown"]).require_success(
            "stopping the server"
        )


def apply(edit: Edit, project: Path) -> None:
    text = (project / edit.file).read_text()
    for old, new in edit.replacements.items():
        assert old in text, f"{edit.title}: there is no {old!r}"
        text = text.replace(old, new)
    (project / edit.file).write_text(text)


def faults_in_report(edit: Edit, app: Watched) -> Iterator[str]:
    is_refused = any(line.startswith("refused") for line in edit.report)
    said = app.said("to restart the app" if is_refused else "graft watch: ")
    if "waiting for a whole file" in said.splitlines()[-1]:
        said = app.said("graft watch: ")
    heading = "Dungeon.dll cannot go in live:" if is_refused else "patched Dungeon.dll"
    entries = re.findall(r"^  (\S.*?)  +(.*?): \S", said, re.MULTILINE)
    listed = {f"{outcome}: {name}" for outcome, name in entries}
    wanted = {line for line in edit.report if not line.endswith("...")}
    extra = {line for line in listed - wanted if f"{line.partition(':')[0]}: ..." not in edit.report}
    if f"graft watch: {heading}\n" not in said or extra or not wanted <= listed:
        yield f"{edit.title}: expected {edit.report}, but it said:\n{said}"


def faults_in_answer(edit: Edit, app: Watched, expected: str | None) -> Iterator[str]:
    if expected is not None and (answer := [app.ask(word) for word in edit.question.split()][-1]) != expected:
        yield f"{edit.title}: {edit.question} gave {answer!r}, not {expected!r}"


def test_two_dozen_edits(work: Path) -> None:
    project = shutil.copytree(SCENARIOS / "patch/dungeon", work / "dungeon")
    faults: list[str] = []
    with builder(project) as build:
        build()
        with watching(project / "out/Dungeon.dll") as app:
            assert app.ask("Turn") == "1"
            for edit in EDITS:
                faults += faults_in_answer(edit, app, edit.before)
                apply(edit, project)
                build("--no-restore")
                faults += faults_in_report(edit, app)
                faults += faults_in_answer(edit, app, edit.after)
    assert not faults, "\n".join(faults)
