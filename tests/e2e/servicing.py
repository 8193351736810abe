"""A native module on another build of the class library than it was compiled against."""

import json
import shutil
import struct
from pathlib import Path

from devkit import cache, dotnet, graft, runtime_pack
from runner import oracle

from ._helpers import expect_refusal, names_in, scenario

CORELIB = "System.Private.CoreLib"
TICKS_PER_DAY = 864_000_000_000


def run_on(
    work: Path, framework: Path, module: Path, program: Path
) -> tuple[list[str], list[dict[str, str]]]:
    """The lines of output, and the methods that were interpreted."""
    stats = work / "stats.json"
    result = graft.run("run", "--framework", framework, "--aot", module, "--stats", stats, program)
    assert not result.require_success("graft run").stderr, result.describe()
    return result.stdout.splitlines(), json.loads(stats.read_text())["interpreted"]


def build_with_framework_methods(work: Path, program: Path) -> Path:
    names = "System.DateTime::DaysInMonth", "System.DateTime::IsLeapYear"
    (work / "list").write_text("\n".join(names))
    return graft.build_module(work, "--no-aot", "--profile", work / "list", program)


def test_the_first_release_runs_a_module_from_a_later_one(work: Path) -> None:
    program = scenario("modules/Serviced")
    module = build_with_framework_methods(work, program)
    lines, interpreted = run_on(work, runtime_pack.framework("10.0.0"), module, program)
    assert lines == oracle.on_dotnet(program).stdout.splitlines(), lines
    assert not [name for name in names_in("Serviced", interpreted) if "Main" not in name], interpreted
    assert "System.DateTime::DaysInMonth" not in names_in(CORELIB, interpreted)


def dividing_by(ticks: int) -> bytes:
    """The IL ldc.i8, div."""
    return struct.pack("<BqB", 0x21, ticks, 0x5B)


def test_an_edit_of_the_framework_reaches_native_code(work: Path) -> None:
    """Each edit leaves the MVID and the file's size as they were."""
    program = scenario("modules/Serviced")
    module = build_with_framework_methods(work, program)
    before = oracle.on_dotnet(program).stdout.splitlines()
    framework = work / "framework"
    framework.mkdir()
    for file in dotnet.framework().iterdir():
        if file.stem != CORELIB:
            (framework / file.name).symlink_to(file)

    image = (dotnet.framework() / f"{CORELIB}.dll").read_bytes()
    swapped = image.replace(b"M31\0", b"M3?\0").replace(b"M32\0", b"M31\0").replace(b"M3?\0", b"M32\0")
    edits = [
        (image.replace(dividing_by(TICKS_PER_DAY), dividing_by(TICKS_PER_DAY // 2)), "12"),
        (image.replace(bytes([31, 28, 31, 30, 31, 30]), bytes([31, 27, 31, 30, 31, 30])), "27"),
        (swapped, "6"),
    ]
    for line, (edited, answer) in enumerate(edits):
        (framework / f"{CORELIB}.dll").write_bytes(edited)
        lines, interpreted = run_on(work, framework, module, program)
        assert lines == [*before[:line], answer, *before[line + 1 :]] != before, lines
        assert "Serviced::Untouched" not in names_in("Serviced", interpreted)


def test_a_self_contained_app_that_keeps_its_mvid_is_not_trusted(work: Path) -> None:
    source = cache.text_file("Woven.cs", "System.Console.WriteLine(args.Length + 0x1234567);")
    app = shutil.copytree(
        dotnet.framework(), work / "app", copy_function=lambda file, to: Path(to).symlink_to(file)
    )
    program = Path(shutil.copy(dotnet.compile_cs(source), app))
    module = graft.build_module(work, "--framework", app, program)
    original = shutil.copy2(program, work)
    program.write_bytes(program.read_bytes().replace(struct.pack("<i", 0x1234567), struct.pack("<i", 42)))
    shutil.copystat(original, program)
    assert run_on(work, app, module, program)[0] == ["42"]


def test_a_trimmed_framework_is_named_as_such(work: Path) -> None:
    source = """[assembly: System.Reflection.AssemblyVersion("10.0.0.0")]
        namespace System.Runtime.CompilerServices { struct MethodTable { } }"""
    shutil.copy(dotnet.compile_cs(cache.text_file(f"{CORELIB}.cs", source), library=True), work)
    result = graft.run("run", "--framework", work, scenario("modules/Serviced"))
    expect_refusal(result, CORELIB, "trimmed", "PublishTrimmed")
