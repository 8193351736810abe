"""A CoreLib that differs from the manifest loses a fast path or is refused, and gives no wrong result."""

import json
import shutil
from pathlib import Path

from devkit import dotnet, graft, process
from runner import oracle

from ._helpers import expect_refusal, scenario

CORELIB = "System.Private.CoreLib.dll"


def framework_with_swapped_fields(work: Path, *types_and_fields: str) -> Path:
    folder = work / "framework"
    folder.mkdir()
    for file in dotnet.framework().iterdir():
        if file.name != CORELIB:
            (folder / file.name).symlink_to(file)
    shutil.copyfile(dotnet.framework() / CORELIB, folder / CORELIB)
    swap = [dotnet.host(), scenario("mirrors/SwapFields"), folder / CORELIB, *types_and_fields]
    process.run(swap).require_success("SwapFields")
    return folder


def fast_paths_taken(work: Path, framework: Path) -> set[str]:
    """Runs the program, which must behave as on .NET. A fast path leaves the loop in IL unvisited."""
    program, stats = scenario("mirrors/FastPaths"), work / "stats.json"
    result = graft.run("run", "--no-aot", "--tier=0", "--framework", framework, "--stats", stats, program)
    oracle.expect_same(oracle.on_dotnet(program), result)
    ran = " ".join(entry["method"] for entry in json.loads(stats.read_text())["interpreted"])
    return {name for name, loop in (("BitArray", "AndBinaryOp::"), ("List", "TryGetSpan")) if loop not in ran}


def test_another_layout_turns_off_only_its_fast_path(work: Path) -> None:
    assert fast_paths_taken(work, dotnet.framework()) == {"BitArray", "List"}
    framework = framework_with_swapped_fields(work, "BitArray", "_bitLength", "_version")
    assert fast_paths_taken(work, framework) == {"List"}


def test_another_layout_of_a_type_that_no_signature_names(work: Path) -> None:
    framework = framework_with_swapped_fields(work, "List`1", "_size", "_version")
    assert fast_paths_taken(work, framework) == {"BitArray"}


def test_another_layout_refuses_the_calls_that_need_it(work: Path) -> None:
    framework = framework_with_swapped_fields(work, "QCallTypeHandle", "_ptr", "_handle")
    result = graft.run("run", "--no-aot", "--framework", framework, scenario("mirrors/Reflects"))
    expect_refusal(result, "lays out QCallTypeHandle")
