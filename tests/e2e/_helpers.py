"""What the end-to-end tests share."""

import json
import shutil
from pathlib import Path

from devkit import cache, dotnet, graft
from runner import TESTS, oracle

SCENARIOS = TESTS / "scenarios"


def scenario(name, **options):
    """Compiles tests/scenarios/NAME.cs; the options are those of compile_cs."""
    return dotnet.compile_cs(SCENARIOS / f"{name}.cs", **options)


def copy_app(program: Path, folder: Path, **options: object) -> Path:
    """Copies a program, with these runtimeOptions in place of the usual ones. None leaves one out."""
    folder.mkdir(parents=True, exist_ok=True)
    app = Path(shutil.copy(program, folder))
    merged: dict[str, object] = {**dotnet.RUNTIME_CONFIG["runtimeOptions"], **options}
    config = {"runtimeOptions": {name: value for name, value in merged.items() if value is not None}}
    app.with_suffix(".runtimeconfig.json").write_text(json.dumps(config))
    return app


def engine():
    return scenario("hybrid/Engine", library=True)


def player():
    return scenario("hybrid/Player", references=[engine()])


def many_methods(edited=None):
    """A program of over a thousand methods, which all run. `edited` may name one: all parts call "Mix"."""
    lines = [
        f"static class Shared {{ public static int Mix(int x) => x * {33 if edited == 'Mix' else 31} + 7; }}"
    ]
    for owner in range(50):
        lines.append(f"static class Part{owner} {{ static int Step0(int x) => x;")
        for step in range(1, 20):
            value = "Shared.Mix(x)" if step == 10 else f"x % {step + owner + 1} + x"
            value += " + 1" * (edited == f"Part{owner}.Step{step}")
            lines.append(f"public static int Step{step}(int x) => Step{step - 1}({value}) ^ {step};")
        lines.append("}")
    lines.insert(0, "".join(f"System.Console.WriteLine(Part{owner}.Step19(5));" for owner in range(50)))
    return dotnet.compile_cs(cache.text_file("Many.cs", "\n".join(lines)))


def interpreted_methods(work, *program, options=()):
    """Runs a program, which must behave as on .NET, and returns what --stats lists as interpreted."""
    stats = work / "stats.json"
    oracle.expect_same(oracle.on_dotnet(*program), graft.run("run", "--stats", stats, *options, *program))
    return json.loads(stats.read_text())["interpreted"]


def names_in(assembly, methods):
    return [entry["method"] for entry in methods if entry["assembly"] == assembly]


def expect_refusal(result, *words):
    """The tool failed in good order, with a message that holds each of the words."""
    assert result.status != 0 and not result.crashed, result.describe()
    for word in words:
        assert word in result.stderr, f"{word!r} is not mentioned: {result.describe()}"
