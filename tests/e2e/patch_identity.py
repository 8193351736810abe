"""Renames across assemblies, and what `graft diff` predicts of renames, lambdas and running code."""

from __future__ import annotations

import json
import os
from pathlib import Path

from devkit import cache, graft
from devkit.process import Result
from fuzz import running
from runner import oracle
from suites import patches

from ._helpers import scenario


def engine_and_rules(*defines: str) -> tuple[Path, Path]:
    engine = scenario("patch/renames/Engine", library=True, defines=defines)
    return engine, scenario("patch/renames/Rules", library=True, defines=defines, references=[engine])


def test_renames_reach_the_assemblies_that_use_them(work: Path) -> None:
    first, (engine2, rules2), (engine3, rules3) = (
        engine_and_rules(*names) for names in ((), ("V2",), ("V3",))
    )
    host = scenario("patch/renames/Host", references=[graft.product("Graft.Runtime.dll"), *first])
    apart = engine2, rules2, engine3, rules3, first[0], first[1]
    together = f"{rules2},{engine2}", f"{rules3},{engine3}", f"{first[1]},{first[0]}"
    names = "Engine.Entity", "Core.Actor", "Engine.Unit"
    twice = [name for name in names for _ in range(2)]
    for steps, shown in [([str(step) for step in apart], twice), (list(together), list(names))]:
        expected = "".join(f"{name} {97 - 3 * i} {97 - 3 * i}\n" for i, name in enumerate(shown))
        oracle.expect_same(Result(0, expected), graft.run("run", host, *steps))


def predicted(program: str, outcome: str) -> set[str]:
    builds = patches.builds_of(patches.FOLDER / f"{program}.cs", debug=False)
    report = json.loads(graft.run("diff", "--json", *builds[:2]).stdout)["report"]
    return {entry["name"] for entry in report if entry["outcome"] == outcome}


def test_diff_predicts_doubts_and_old_code(work: Path) -> None:
    assert predicted("renames/doubts_are_reported_and_settled", "warning") == {
        "Player.mana",
        "Player.score",
        "Trap",
    }
    assert predicted("meanings/renumbered_enum_keeps_its_meaning", "refused") == {"Mood.Flee"}
    assert predicted("lambdas/removed_lambda_keeps_its_body", "depends-on-state") == {
        "a lambda in Menu.Build"
    }
    assert predicted("running/suspended_coroutine_takes_new_body", "depends-on-state") == set()
    assert "Loops.Serve" in predicted("running/loops_move_or_are_reported", "depends-on-state")


def test_random_edits_of_running_code(work: Path) -> None:
    count = 100
    for seed in range(int(os.environ.get("GRAFT_TEST_CHAINS", 1))):
        source = cache.text_file("Running.cs", running.program(seed, count))
        for debug in False, True:
            result = graft.run("run", *patches.builds_of(source, debug)).require_success(f"seed {seed}")
            *faults, moved = result.stdout.splitlines()
            assert not faults and int(moved) >= 0.9 * count, f"{source}, debug={debug}: {result.describe()}"
