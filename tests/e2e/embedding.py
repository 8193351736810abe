"""The example hosts run, and the manual quotes them truly."""

import re

from devkit import ROOT, graft, native, process

from ._helpers import SCENARIOS, scenario


def run_example(name, *words):
    host = graft.product(f"examples/{name}/{name}")
    environment = {**graft.environment(), "SDL_VIDEODRIVER": "dummy"}
    result = process.run(graft.confine(host, *words), cwd=host.parent, env=environment)
    return result.require_success(name).stdout


def test_game_script(work):
    output = run_example("game_script")
    assert output.count("script: a rocket bursts") == 2 and output.count("*") == 32, output
    assert output.endswith("after 265 frames\n"), output


def test_a_small_thread_opens_the_library(work):
    compiler, host = graft.c_compiler(), work / "libhost.so"
    library = graft.product("graft.dll" if graft.is_for_windows() else "libgraft.so")
    sources = [SCENARIOS / "installing/host.c", library, f"-Wl,-rpath,{graft.BUILD}"]
    process.run(
        [*compiler.split(), "-shared", "-fPIC", "-I", ROOT / "include", "-o", host, *sources]
    ).require_success("cc")
    if graft.setting("GRAFT_SANITIZE"):
        compiler += f" -fsanitize={graft.setting('GRAFT_SANITIZE')}"
    opener = native.compile_c(SCENARIOS / "embedding/small_thread.c", compiler=compiler)
    program = scenario("exceptions/Overflow")
    result = process.run(graft.launch(opener, host, program), env=graft.environment())
    result.require_success("small_thread")
    assert result.stdout == graft.run("run", program).stdout, result.describe()


def test_bricks_changes_its_rules_and_back(work):
    shots = [work / f"{name}.bmp" for name in ("before", "patched", "rolled_back")]
    steps = ["600", shots[0], "update/Rules.dll", shots[1], "Rules.dll", shots[2], "update/Rules.dll", "180"]
    states = re.findall(r"score (\d+), bricks (\d+), balls (\d+)", run_example("bricks", *steps))
    (score, bricks, balls), (later_score, later_bricks, later_balls) = (map(int, state) for state in states)
    assert score == 10 * (84 - bricks) > 0 and balls == 1, states
    assert later_score - score > 10 * (bricks - later_bricks) > 0 and later_balls > 1, states
    before, patched, rolled_back = (shot.read_bytes() for shot in shots)
    assert before != patched and before == rolled_back


def test_editor_keeps_an_edit_across_a_rebuild(work):
    demo = [ROOT / "examples/editor/demo", *graft.confine(graft.product("examples/editor/editor"))]
    env = {**graft.environment(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    result = process.run(demo, cwd=graft.product("examples/editor"), env=env)
    before, after = result.require_success("editor").stdout.split("editor: waiting for a rebuild\n")
    door = "Game.Door\n  Enabled: True\n  Key: brass\n  Hinge: <3, 4>\n"
    assert f"{door}Game.Guard\n  Enabled: True\n  Speed: 2\neditor:" in before, before
    assert after == (
        f"{door}Game.Guard\n  Enabled: True\n  Speed: 5\n  Stamina: 30\n"
        "Game.Trap\n  Enabled: True\n  Damage: 12\n"
        "> the door wants a brass key\n> the guard runs to 15, with 29 stamina\n> the trap deals 12\n"
    ), after


def test_tour(work):
    output = run_example("embedding")
    assert output.startswith(
        "2 + 3 = 5\nAda greets Ada\nthe middle is (2, 3)\nthe sum is 6\nthe best is Ada\n"
        "clamped to 10, and natively to 0\nrolling for damage\nAda has moved\n"
        "caught System.ArgumentOutOfRangeException\n"
    ), output
    assert re.search(r"at Tour\.Player\.Hurt\(Int32 damage\) in .*Tour\.cs:line \d+", output), output


def expect_quoted(page, example):
    source = " ".join(word for path in (ROOT / example).iterdir() for word in path.read_text().split())
    quotations = re.findall(r"```(?:c|csharp)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert quotations
    for quotation in quotations:
        for paragraph in quotation.split("\n\n"):
            assert " ".join(paragraph.split()) in source, f"this is not in {example}:\n{paragraph}"


def test_manual_quotes_the_examples(work):
    expect_quoted("docs/embedding.md", "examples/embedding")
    expect_quoted("docs/editors.md", "examples/editor")


def test_header_suits_cpp(work):
    (work / "host.cpp").write_text(
        "#include <graft_updates.h>\ngraft_options options = GRAFT_OPTIONS_INIT;\n"
    )
    strictly = ["-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    process.run(["c++", *strictly, "-I", ROOT / "include", work / "host.cpp"]).require_success("c++")
