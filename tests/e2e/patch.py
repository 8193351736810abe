"""A running game takes one patch and refuses another, with its state intact."""

from devkit import graft
from devkit.process import Result
from runner import oracle

from ._helpers import SCENARIOS, scenario


def game(*defines):
    return scenario("patch/Game", library=True, defines=defines)


def patching_player():
    return scenario("patch/Player", references=[game(), graft.product("Graft.Runtime.dll")])


def play(*options):
    result = graft.run("run", *options, patching_player(), game("V2"), game("V2", "BAD"))
    oracle.expect_same(Result(0, (SCENARIOS / "patch/expected.txt").read_text()), result)


def test_interpreted_game(work):
    play()


def test_native_game(work):
    play("--aot", graft.build_module(work, patching_player(), patching_player().with_name("Game.dll")))
