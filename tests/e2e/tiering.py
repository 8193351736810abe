"""Hot code is promoted, cold code is left alone, and the settings and attributes say which is which."""

import json

from devkit import dotnet, graft
from runner import TESTS, oracle

from ._helpers import expect_refusal, interpreted_methods, scenario

IN_LINE = "--no-tier-thread", "--tier-delay=0"  # Promotion then depends on counts alone.
EAGER = *IN_LINE, "--tier-threshold=10"
BY_CALLS = "Once", "Fifty", "Thousand", "Often"


def by_name(methods, owner):
    prefix = f"{owner}::"
    return {
        each["method"].removeprefix(prefix): each for each in methods if each["method"].startswith(prefix)
    }


def counts(work, *options, env=None, debug=False):
    program, stats = scenario("tiering/Counts", debug=debug), work / "stats.json"
    result = graft.run("run", "--stats", stats, *options, program, env=env)
    oracle.expect_same(oracle.on_dotnet(program), result)
    return by_name(json.loads(stats.read_text())["interpreted"], "Counts")


def optimized(methods):
    return [name for name in BY_CALLS if methods[name]["tier"] == 1]


def test_background_thread_promotes_calls_and_loops(work):
    methods = by_name(interpreted_methods(work, scenario("tiering/Tiering")), "Tiering")
    assert (methods["Cold"]["tier"], methods["Hot"]["tier"], methods["LongLoop"]["osr"]) == (0, 1, True)


def test_threshold_is_an_option(work):
    assert optimized(counts(work, *EAGER)) == ["Fifty", "Thousand", "Often"]
    assert optimized(counts(work, *IN_LINE, "--tier-threshold=400")) == ["Thousand", "Often"]
    assert optimized(counts(work, *IN_LINE, "--tier-threshold=600")) == ["Often"]


def test_start_up_raises_the_threshold(work):
    options = "--no-tier-thread", "--tier-threshold=400", "--tier-delay=1000000"
    assert optimized(counts(work, *options)) == ["Often"]


def test_tier_is_an_option(work):
    assert {each["tier"] for each in counts(work, *EAGER, "--tier=0").values()} == {0}
    assert optimized(counts(work, "--tier=1")) == list(BY_CALLS)


def test_environment_gives_settings_and_options_override_it(work):
    env = {"GRAFT_TIER_THREAD": "0", "GRAFT_TIER_DELAY": "0", "GRAFT_TIER_THRESHOLD": "400"}
    assert optimized(counts(work, env=env)) == ["Thousand", "Often"]
    assert optimized(counts(work, "--tier-threshold=600", env=env)) == ["Often"]
    assert optimized(counts(work, env={"GRAFT_TIER": "1"})) == list(BY_CALLS)
    assert optimized(counts(work, "--tier=0", env={"GRAFT_TIER": "1"})) == []


def test_bad_settings_are_named(work):
    program = scenario("tiering/Counts")
    for name, value in ("GRAFT_TIER", "2"), ("GRAFT_TIER_DELAY", "soon"), ("GRAFT_DISABLED_PASSES", "magic"):
        expect_refusal(graft.run("run", program, env={name: value}), name, value)
    expect_refusal(graft.run("run", "--tier-threshold=-1", program), "--tier-threshold", "-1")


def test_debuggable_assembly_stays_at_tier_0_unless_told(work):
    assert {(each["tier"], each["osr"]) for each in counts(work, *EAGER, debug=True).values()} == {(0, False)}
    assert optimized(counts(work, "--tier=1", debug=True)) == list(BY_CALLS)


def test_method_attributes_are_honoured(work):
    for options in IN_LINE, ("--tier=1",):
        methods = counts(work, *options)
        assert (methods["Never"]["tier"], methods["AtOnce"]["tier"]) == (0, 1)
        # A method that only ever ran inlined is not listed.
        assert "Once" in methods and "Inlined" not in methods


def test_loops_move_over_in_hard_places(work):
    program = dotnet.compile_cs(TESTS / "programs/hazards/long_loops.cs")
    methods = interpreted_methods(work, program, options=EAGER)
    moved = {each["method"].partition("::")[2] for each in methods if each["osr"]}
    wanted = {
        "HeldAddresses",
        "TakenBetweenLoops",
        "Pinned",
        "StackBefore",
        "StackAfter",
        "LargeFrame",
        "InTry",
        "AroundTry",
        "Irreducible",
    }
    assert wanted | {"SecondLoopInAnotherTry", ".cctor", "Walk", "Generic<System.String>"} <= moved, moved


def test_traces_show_inlined_frames(work):
    program = scenario("tiering/Traces")
    callers = "Divide:10 < Guarded:28 < Outer:36 < Main:47"
    native = "--aot", graft.build_module(work, program)
    for options in ("--tier=0",), EAGER, native, ("--tier=1",):
        result = graft.run("run", "--stats", work / "stats.json", *options, program).require_success("Traces")
        assert result.stdout == f"Leaf:21 < {callers}\nLeaf:20 < {callers}\n", (options, result.stdout)
    assert "Outer" not in by_name(json.loads((work / "stats.json").read_text())["interpreted"], "Traces")
