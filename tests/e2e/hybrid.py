"""Shipped native code beside code that arrives later."""

from devkit import graft

from ._helpers import engine, interpreted_methods, names_in, player, scenario


def test_interpreted_game_on_native_engine(work):
    game = scenario("hybrid/Game", library=True, references=[engine()])
    module = graft.build_module(work, player(), player().with_name("Engine.dll"))
    methods = interpreted_methods(work, player(), game, options=["--aot", module])
    assert names_in("Game", methods)
    # The engine was compiled before the game's struct Loot existed, so instances over it are interpreted.
    unexpected = [name for name in names_in("Engine", methods) if "Loot" not in name]
    assert not unexpected, unexpected


def test_unchanged_methods_of_an_update_stay_native(work):
    shipped, update = scenario("differential/Game"), scenario("differential/Game", defines=["V2"])
    options = ["--aot", graft.build_module(work, shipped)]
    before = names_in("Game", interpreted_methods(work, shipped, options=options))
    assert not before, before

    after = [entry["method"] for entry in interpreted_methods(work, update, options=options)]
    assert any("Program::Main" in name for name in after), after
    assert not any("Untouched::" in name for name in after), after
