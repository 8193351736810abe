"""Live patching: each kind of edit, each refusal, and graft diff."""

import json
import os
import re
from pathlib import Path

from devkit import cache, dotnet, graft
from devkit.process import Result
from fuzz import editions
from runner import oracle

from ._helpers import SCENARIOS, expect_refusal, scenario

EAGER = ("--tier-threshold=2", "--tier-delay=0")
STRICT = {"GRAFT_STRICT": "1"}


def patching(name, *defines, references=(), **options):
    references = [graft.product("Graft.Runtime.dll"), *references]
    return scenario(f"patch/{name}", defines=defines, references=references, **options)


def game(*defines):
    return scenario("patch/Game", library=True, defines=defines)


def play(*options):
    player = patching("Player", references=[game()])
    result = graft.run("run", *options, player, game("V2"), game("V2", "BAD"))
    oracle.expect_same(Result(0, (SCENARIOS / "patch/expected.txt").read_text()), result)


def test_interpreted_game(work):
    play()


def test_native_game(work):
    player = patching("Player", references=[game()])
    play("--aot", graft.build_module(work, player, player.with_name("Game.dll")))


# ---- Edits ----

CASES = re.findall(r"^static class (\w+Case)$", (SCENARIOS / "patch/Edits.cs").read_text(), re.MULTILINE)


def edit(case, *options, debug=False):
    builds = patching("Edits", debug=debug), patching("Edits", "V2", debug=debug)
    result = graft.run("run", *options, *builds, case, env=STRICT)
    assert (result.status, result.stdout, result.stderr) == (
        0,
        "ok\n",
        "",
    ), f"{case} {options}: {result.describe()}"


def edit_test(case):
    def test(work):
        edit(case, *EAGER, "--no-tier-thread")
        edit(case, *EAGER, "--no-tier-thread", "--jit")
        edit(case, debug=True)

    return test


for name in CASES:
    globals()["test_" + re.sub(r"\B(?=[A-Z])", "_", name.removesuffix("Case")).lower()] = edit_test(name)


def test_embedded_symbols(work):
    builds = patching("Edits"), patching("Edits", "V2", symbols="embedded")
    oracle.expect_same(Result(0, "ok\n"), graft.run("run", *builds, "TracesCase"))


def test_edits_of_native_code(work):
    """Only the program's own methods are compiled, since it reaches much of the framework."""
    stats, listed = work / "stats.json", work / "own.txt"

    def interpreted(case, *options):
        edit(case, "--stats", stats, *options)
        return [
            entry for entry in json.loads(stats.read_text())["interpreted"] if entry["assembly"] == "Edits"
        ]

    listed.write_text("".join(f"{entry['body']}\n" for case in CASES for entry in interpreted(case)))
    module = graft.build_module(work, "--only", "--profile", listed, patching("Edits"))
    ran = {entry["method"] for case in CASES for entry in interpreted(case, "--aot", module)}
    assert "MainLoopCase::Step" in ran and "MainLoopCase::Loop" not in ran, ran


def test_main_loop_with_an_inlined_callee(work):
    """The loop must really be running optimized code that holds a copy of its callee."""
    builds = patching("Edits"), patching("Edits", "V2")
    stats = work / "stats.json"
    result = graft.run(
        "run",
        "--stats",
        stats,
        *EAGER,
        "--no-tier-thread",
        *builds,
        "MainLoopCase",
        env={"GRAFT_SHOW": "MainLoopCase::Loop"},
    )
    assert result.stdout == "ok\n", result.describe()
    before_fallback = result.stderr.split("fallback")[0]
    assert "MainLoopCase::Present" in before_fallback and not re.search(
        r"call .*MainLoopCase::Step", before_fallback
    ), result.stderr
    assert [
        entry["osr"]
        for entry in json.loads(stats.read_text())["interpreted"]
        if entry["method"] == "MainLoopCase::Loop"
    ] == [True]


def test_a_thousand_patches_under_four_threads(work):
    builds = [patching("Storm", f"STEP{step}") for step in range(3)]
    result = graft.run("run", *EAGER, builds[0], *builds, env=STRICT, timeout=300).require_success(
        "the storm"
    )
    faults, bytes_per_patch = map(int, result.stdout.split())
    assert faults == 0
    assert bytes_per_patch < 8192 or graft.setting("GRAFT_SANITIZE"), bytes_per_patch


def test_chains_of_random_edits(work):
    """After each patch, and on the way back, the program prints what that build does afresh on .NET."""
    for seed in range(int(os.environ.get("GRAFT_TEST_CHAINS", 2))):
        program = editions.LiveProgram(seed)
        builds = []
        for count in (0, 2, 6, 12, 30):
            program.edit(count)
            builds.append(dotnet.compile_cs(cache.text_file("Edited.cs", program.source())))
        chain = [*builds, *reversed(builds[:-1]), builds[-1]]
        expected = Result(0, "".join(oracle.on_dotnet(build).stdout for build in chain))
        for options in ("--tier=0",), ("--tier=1",), (*EAGER, "--no-tier-thread"):
            oracle.expect_same(expected, graft.run("run", *options, patching("Chain"), *chain, env=STRICT))


def test_an_added_static_gets_its_latest_initializer(work):
    builds = [scenario("patch/Tuned", defines=[build]) for build in ("V1", "V2", "V3")]
    oracle.expect_same(
        Result(0, "2\n20\n30 30 0\n"), graft.run("run", patching("Chain"), *builds, env=STRICT)
    )


# ---- Refusals, and patches of several DLLs ----


def expected_reasons():
    return sorted(re.findall(r"// refused (.*)", (SCENARIOS / "patch/Refused.cs").read_text()))


def test_every_reason_is_listed_and_nothing_changes(work):
    *reasons, state = graft.run("run", patching("Refused"), patching("Refused", "V2")).stdout.splitlines()
    assert sorted(reasons) == expected_reasons()
    assert state == "first False"


def test_changed_resource(work):
    original = dotnet.framework() / "System.Linq.dll"
    (work / original.name).write_bytes(
        original.read_bytes().replace(b"contains no elements", b"contains no children")
    )
    report = json.loads(graft.run("diff", "--json", original, work / original.name).stdout)
    assert report["live"] and [entry["name"] for entry in report["report"]] == [
        "FxResources.System.Linq.SR.resources"
    ]


def test_an_app_with_the_first_release_of_the_library(work: Path) -> None:
    """Its own Graft.Runtime.dll makes the internal call of that time, and gets only the refusals."""
    builds = [scenario("patch/FirstRelease", defines=defines) for defines in ([], ["V2"], ["V2", "BAD"])]
    expected = "1\napplied 2\nCell: the struct's fields or layout changed\n2\n"
    oracle.expect_same(Result(0, expected), graft.run("run", *builds))


def test_several_assemblies(work):
    def engine(*defines):
        return scenario("patch/several/Engine", library=True, defines=defines)

    extra = scenario("patch/several/Extra", library=True)
    rules = scenario("patch/several/Rules", library=True, references=[engine()])
    new_rules = scenario(
        "patch/several/Rules", library=True, references=[engine("V2"), extra], defines=["V2"]
    )
    host = patching("several/Host", references=[engine(), rules])
    reference = next(path for path in dotnet.reference_assemblies() if path.stem == "System.Linq")
    result = graft.run("run", host, engine("V2"), new_rules, extra, reference)
    oracle.expect_same(Result(0, (SCENARIOS / "patch/several/expected.txt").read_text()), result)


# ---- graft diff ----


def test_diff_for_people(work):
    lines = graft.run("diff", game(), game("V2")).require_success("diff").stdout.splitlines()
    assert "changed method   Game.Shop::Price : instance int32()  [body]" in lines, lines
    assert "added   type     Game.Shop/Coupon" in lines, lines
    assert lines[-1].startswith("It can be patched live.")
    assert "Nothing has changed." in graft.run("diff", game(), game()).stdout
    refused = graft.run("diff", "--require-live", game(), game("V2", "BAD"))
    assert refused.status == 1 and "Game.Cell: the struct's fields" in refused.stdout, refused.describe()
    assert "graft: error: Game.Cell: the struct's fields" in refused.stderr, refused.describe()


def test_require_live_fails_for_no_effect_and_warns_of_state(work: Path) -> None:
    old, tuned, hopeless = (
        scenario("patch/Hotfix", library=True, defines=defines) for defines in ([], ["TUNED"], ["HOPELESS"])
    )
    warned = graft.run("diff", "--require-live", old, tuned)
    assert warned.status == 0 and "graft: warning: Rules.Damage: " in warned.stderr, warned.describe()
    expect_refusal(graft.run("diff", "--require-live", old, hopeless), "graft: error: Save.Seed: ")
    report = json.loads(graft.run("diff", "--json", old, hopeless).require_success("diff").stdout)
    assert report["patchable"] and not report["live"], report
    assert [(entry["outcome"], entry["name"]) for entry in report["report"]] == [("no-effect", "Save.Seed")]


def test_a_real_library_does_not_differ_from_itself(work):
    library = dotnet.framework() / "System.Net.Http.dll"
    assert json.loads(graft.run("diff", "--json", library, library).stdout)["changes"] == []


def test_diff_as_json(work):
    report = json.loads(graft.run("diff", "--json", patching("Refused"), patching("Refused", "V2")).stdout)
    assert (report["format"], report["assembly"], report["patchable"]) == (1, "Refused", False)
    assert sorted(report["reasons"]) == expected_reasons()
    added = {"change": "added", "kind": "type", "name": "Newcomer", "generated": False, "aspects": []}
    assert added in report["changes"]
    went_in = {"outcome": "went-in", "name": "Program.Build", "symbol": "Program::Build", "reason": "changed"}
    assert went_in in report["report"] and not report["live"]


def test_diff_says_what_stays_native(work):
    module = graft.build_module(work, game())
    native = json.loads(graft.run("diff", "--json", "--aot", module, game(), game("V2")).stdout)["native"]
    assert 0 < native["usable"] < native["compiled"], native
    assert graft.run("diff", "--aot", module, "--min-native", "100", game(), game()).status == 0
    expect_refusal(graft.run("diff", "--aot", module, "--min-native", "99", game(), game("V2")), "below 99%")


def test_diff_of_bad_input(work):
    (work / "half.dll").write_bytes(game().read_bytes()[:1500])
    expect_refusal(graft.run("diff", game(), work / "half.dll"), "half.dll")
    expect_refusal(graft.run("diff", work / "absent.dll", game()), "absent.dll")
    expect_refusal(graft.run("diff", game(), patching("Refused")), "Game", "Refused")
    expect_refusal(graft.run("diff", "--min-native", "90", game(), game()), "--aot")
