"""The example hosts run, and the manual quotes them truly."""

import re

from devkit import ROOT, dotnet, graft, native, process


def run_example(name, *words):
    host = graft.product(f"examples/{name}/{name}")
    environment = {"DOTNET_ROOT": str(dotnet.host().parent), "SDL_VIDEODRIVER": "dummy"}
    result = process.run([native.no_jit_launcher(), host, *words], cwd=host.parent, env=environment)
    return result.require_success(name).stdout


def test_game_script(work):
    output = run_example("game_script")
    assert output.count("script: a rocket bursts") == 2 and output.count("*") == 32, output
    assert output.endswith("after 265 frames\n"), output


def test_bricks_changes_its_rules_and_back(work):
    shots = [work / f"{name}.bmp" for name in ("before", "patched", "rolled_back")]
    steps = ["600", shots[0], "update/Rules.dll", shots[1], "Rules.dll", shots[2], "update/Rules.dll", "180"]
    states = re.findall(r"score (\d+), bricks (\d+), balls (\d+)", run_example("bricks", *steps))
    (score, bricks, balls), (later_score, later_bricks, later_balls) = (map(int, state) for state in states)
    assert score == 10 * (84 - bricks) > 0 and balls == 1, states
    assert later_score - score > 10 * (bricks - later_bricks) > 0 and later_balls > 1, states
    before, patched, rolled_back = (shot.read_bytes() for shot in shots)
    assert before != patched and before == rolled_back


def test_tour(work):
    output = run_example("embedding")
    assert output.startswith(
        "2 + 3 = 5\nAda greets Ada\nthe middle is (2, 3)\nthe sum is 6\nrolling for damage\nAda has moved\n"
        "caught System.ArgumentOutOfRangeException\n"
    ), output
    assert re.search(r"at Tour\.Player\.Hurt\(Int32 damage\) in .*Tour\.cs:line \d+", output), output


def test_manual_quotes_the_tour(work):
    source = " ".join(
        word for path in (ROOT / "examples/embedding").iterdir() for word in path.read_text().split()
    )
    quotations = re.findall(r"```(?:c|csharp)\n(.*?)```", (ROOT / "docs/embedding.md").read_text(), re.DOTALL)
    assert quotations
    for quotation in quotations:
        for paragraph in quotation.split("\n\n"):
            assert " ".join(paragraph.split()) in source, f"this is not in examples/embedding:\n{paragraph}"


def test_header_suits_cpp(work):
    (work / "host.cpp").write_text("#include <graft.h>\ngraft_options options = GRAFT_OPTIONS_INIT;\n")
    strictly = ["-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    process.run(["c++", *strictly, "-I", ROOT / "include", work / "host.cpp"]).require_success("c++")
