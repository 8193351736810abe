"""Edited initializers: across assemblies, and as graft diff predicts them. tests/patches has the rest."""

import json
from pathlib import Path

from devkit import dotnet, graft
from devkit.process import Result
from runner import oracle

from ._helpers import SCENARIOS, scenario


def engine(*defines: str) -> Path:
    references = [graft.product("Graft.Runtime.dll")]
    source = SCENARIOS / "patch/statics/Engine.cs"
    return dotnet.compile_cs(source, library=True, defines=defines, references=references)


def test_a_table_follows_an_edit_in_another_assembly(work: Path) -> None:
    campaign = scenario("patch/statics/Campaign", references=[graft.product("Graft.Runtime.dll"), engine()])
    oracle.expect_same(Result(0, "7 10 10\n107 25 10\n"), graft.run("run", campaign, engine("V2")))


def test_a_table_follows_the_resource_that_another_assembly_reads_for_it(work: Path) -> None:
    def build(prices: str) -> Path:
        (work / "prices.txt").write_text(prices)
        references = [graft.product("Graft.Runtime.dll"), engine()]
        source = SCENARIOS / "patch/statics/Market.cs"
        return dotnet.compile_cs(source, references=references, resources=[work / "prices.txt"])

    result = graft.run("run", build("10 20"), build("25 20 5"))
    oracle.expect_same(Result(0, "10,20 30\n25,20,5 50\n"), result)


def test_an_engines_singleton_follows_an_edit_in_the_game(work: Path) -> None:
    references = [graft.product("Graft.Runtime.dll"), engine()]
    builds = [scenario("patch/statics/Physics", references=references, defines=v) for v in ([], ["V2"])]
    oracle.expect_same(Result(0, "10\n25\n"), graft.run("run", *builds))


def test_diff_predicts_what_becomes_of_each_static(work: Path) -> None:
    result = graft.run("diff", "--json", "--require-live", engine(), engine("V2"))
    report = json.loads(result.stdout)["report"]
    assert {entry["name"]: entry["outcome"] for entry in report if entry["outcome"] != "went-in"} == {
        "Rules.Levels": "depends-on-state",
        "Rules.Coins": "no-effect",
        "Rules.Seed": "no-effect",
        "Rules.Pinned": "warning",
        "Item.Damage": "depends-on-state",
    }, result.describe()
    assert result.status == 1, result.describe()
