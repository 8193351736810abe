"""What the end-to-end tests share."""

import json

from devkit import dotnet, graft
from runner import TESTS, oracle

SCENARIOS = TESTS / "scenarios"


def scenario(name, **options):
    """Compiles tests/scenarios/NAME.cs; the options are those of compile_cs."""
    return dotnet.compile_cs(SCENARIOS / f"{name}.cs", **options)


def engine():
    return scenario("hybrid/Engine", library=True)


def player():
    return scenario("hybrid/Player", references=[engine()])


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
