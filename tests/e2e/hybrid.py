"""Shipped native code beside code that arrives later."""

import shutil

from devkit import cache, dotnet, graft
from fuzz import editions

from ._helpers import engine, interpreted_methods, many_methods, names_in, player, scenario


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


def test_a_changed_callee_leaves_its_callers_native(work):
    options = ["--aot", graft.build_module(work, many_methods())]
    assert names_in("Many", interpreted_methods(work, many_methods(edited="Mix"), options=options)) == [
        "Shared::Mix"
    ]


def test_renumbered_lambdas_stay_native(work):
    options = ["--aot", graft.build_module(work, scenario("modules/Lambdas"))]
    update = scenario("modules/Lambdas", defines=["V2"])
    names = names_in("Lambdas", interpreted_methods(work, update, options=options))
    new = ["Lambdas+<>c::<Added>b__0_0", "Lambdas+<>c::<Main>b__5_0", "Lambdas::Added", "Lambdas::Main"]
    assert sorted(names) == new, names


def test_a_library_changes_under_an_unchanged_client(work):
    client = scenario("modules/Client", references=[scenario("modules/Library", library=True)])
    options = ["--aot", graft.build_module(work, client, client.with_name("Library.dll"))]
    folder = shutil.copytree(client.parent, work / "updated")
    shutil.copy(scenario("modules/Library", library=True, defines=["V2"]), folder)
    names = names_in("Client", interpreted_methods(work, folder / client.name, options=options))
    assert "Client::Lays" in names and "Client::Inlines" not in names, names


def test_a_library_changes_the_make_up_of_a_clients_classes(work):
    client = scenario("modules/Whole", references=[scenario("modules/Parts", library=True)])
    options = ["--aot", graft.build_module(work, client)]
    folder = shutil.copytree(client.parent, work / "updated")
    shutil.copy(scenario("modules/Parts", library=True, defines=["V2"]), folder)
    names = names_in("Whole", interpreted_methods(work, folder / client.name, options=options))
    assert "Whole::CountOf" in names and "Tagged::.ctor" not in names, names


def test_a_library_takes_back_what_it_had_left_to_another(work):
    def build(name, source, **options):
        return dotnet.compile_cs(cache.text_file(f"{name}.cs", source), **options)

    answer = "public class %s { public static int Get() => %d; }"
    core = build("Core", answer % ("Moved", 1) + answer % ("Base", 2), library=True)
    own = build("Library", answer % ("Kept", 3) + answer % ("Moved", 4), library=True)
    forward = "[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Moved))]"
    for number, (source, call) in enumerate([(forward, "Moved"), ("public class Kept : Base;", "Kept")]):
        client = build("Client", f"System.Console.WriteLine({call}.Get());", references=[own])
        folder = shutil.copytree(client.parent, work / f"app{number}")
        shutil.copy(core, folder)
        shutil.copy(build("Library", source, library=True, references=[core]), folder)
        options = ["--aot", graft.build_module(work, folder / client.name)]
        shutil.copy(own, folder)
        assert names_in("Client", interpreted_methods(work, folder / client.name, options=options))


def test_declarations_change_under_unchanged_il(work):
    options = ["--aot", graft.build_module(work, scenario("modules/Assumptions"))]
    update = scenario("modules/Assumptions", defines=["V2"])
    names = names_in("Assumptions", interpreted_methods(work, update, options=options))
    assert "Probes::Creates" in names and "Triangle::Sides" not in names, names


def test_an_update_from_bytes_binds_but_a_collectible_one_does_not(work):
    shipped, update = scenario("differential/Game"), scenario("differential/Game", defines=["V2"])
    options = ["--aot", graft.build_module(work, shipped)]
    methods = interpreted_methods(work, scenario("modules/Launcher"), shipped, update, options=options)
    names = names_in("Game", methods)
    assert (names.count("Untouched::Primes"), names.count("Rules::Title")) == (1, 2), names


def test_endless_native_recursion_is_an_exception(work):
    program = scenario("modules/Overflow")
    result = graft.run("run", "--aot", graft.build_module(work, program), program)
    assert (result.status, result.stdout) == (0, "True\nTrue\n"), result.describe()


def test_random_edits_run_as_the_new_build(work):
    def build(program):
        return dotnet.compile_cs(cache.text_file("Edited.cs", program.source()))

    for seed in range(2):
        program = editions.Program(seed)
        options = ["--aot", graft.build_module(work, build(program))]
        for count in (2, 4, 8, 16):
            program.edit(count)
            names = names_in("Edited", interpreted_methods(work, build(program), options=options))
            assert count > 2 or "Rules::Main" not in names, names
