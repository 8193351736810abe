"""The framework's native code, as `graft publish` cuts it from the module's objects."""

import json
import shutil
from pathlib import Path

from devkit import cache, dotnet, graft, process, runtime_pack
from runner import oracle

from ._helpers import names_in

CORELIB = "System.Private.CoreLib"
MODULE = "graft-framework.so"
# Between them they have direct calls, strings, shared generic code, inlined frames and a filter.
REACHED = {
    "System.DateTime::DaysInMonth",
    "System.Version::Parse",
    "System.Version::ParseVersion[System.Char]",
    "System.Collections.Generic.Queue`1[_]::Enqueue",
    "System.Reflection.MethodBaseInvoker::InvokeWithNoArgs",
}
UNREACHED = "System.Globalization.ISOWeek::GetWeeksInYear"
UNSHIPPED = "System.Numerics.Complex::Pow"
APP = """using System; using System.Collections.Generic;
    Console.WriteLine(new Func<int, int, int>(DateTime.DaysInMonth)(2024, 2));
    Console.WriteLine(new Func<string, Version>(Version.Parse)("1.2.3"));
    try { Version.Parse("1"); } catch (Exception e) { Console.WriteLine(e.Message + e.TargetSite.Name); }
    var names = new Queue<string>();
    new Action<string>(names.Enqueue)("Axe");
    Console.WriteLine(names.Dequeue());
    try { typeof(Queue<string>).GetMethod("Peek").Invoke(names, null); }
    catch (Exception e) { Console.WriteLine(e.InnerException.Message); }"""
UPDATE = "Console.WriteLine(System.Globalization.ISOWeek.GetWeeksInYear(2020));"
WATCHED = {"System.DateTime::DaysInMonth", "System.Version::ParseVersion<System.Char>", UNREACHED}


def install_tool(work: Path) -> Path:
    (work / "list").write_text("\n".join([*REACHED, UNREACHED, f"System.Runtime.Numerics!{UNSHIPPED}"]))
    options: list[process.Word] = [
        "--only",
        "--profile",
        work / "list",
        "--objects",
        work / "graft-framework.o",
    ]
    graft.build_module(work, "--no-aot", *options).rename(work / MODULE)
    shutil.copy(graft.product("graft-notices.txt"), work)
    return Path(shutil.copy(graft.product(), work))


def days() -> Path:
    return dotnet.compile_cs(cache.text_file("Days.cs", APP))


def publish(tool: Path, folder: Path, *options: process.Word, **env: str) -> process.Result:
    app = days()
    settings = {**graft.environment(), "CFLAGS": "-O0", **env}
    result = process.run([tool, "publish", app, "-o", folder, *options], env=settings)
    result.require_success("graft publish")
    oracle.expect_same(oracle.on_dotnet(app), process.run([folder / app.stem]))
    return result


def interpreted_in_update(folder: Path, framework: Path) -> set[str]:
    """By a copy of the tool that has the folder's module for its own."""
    host = folder.with_name(f"{folder.name}-host")
    host.mkdir(exist_ok=True)
    for path in graft.product(), folder / MODULE:
        shutil.copy2(path, host)
    update = dotnet.compile_cs(cache.text_file("Days.cs", APP + UPDATE))
    result = process.run([host / "graft", "run", "--framework", framework, "--stats", host / "stats", update])
    oracle.expect_same(oracle.on_dotnet(update), result)
    assert not result.stderr, result.describe()
    return WATCHED & {*names_in(CORELIB, json.loads((host / "stats").read_text())["interpreted"])}


def test_an_app_gets_what_it_reaches(work: Path) -> None:
    tool, folder = install_tool(work), work / "dist"
    assert not publish(tool, folder).stderr
    assert interpreted_in_update(folder, folder) == {UNREACHED}
    # It was not compiled again, which would have left the names of its functions.
    assert b"DaysInMonth" in (work / MODULE).read_bytes()
    assert b"DaysInMonth" not in (folder / MODULE).read_bytes()
    # Without its checks, it serves no other release.
    assert interpreted_in_update(folder, runtime_pack.framework("10.0.0")) == WATCHED

    graft.run("keygen", "-o", work / "studio").require_success("graft keygen")
    publish(tool, folder, "--trust", work / "studio.pub")
    assert not interpreted_in_update(folder, folder)
    # No update can use an assembly that was not shipped.
    least = (folder / MODULE).stat().st_size
    publish(tool, folder, "--trust", work / "studio.pub", "--keep", "System.Runtime.Numerics")
    assert least < (folder / MODULE).stat().st_size < (work / MODULE).stat().st_size


def test_an_app_with_its_own_module_needs_no_compiler(work: Path) -> None:
    tool, folder = install_tool(work), work / "dist"
    command: list[process.Word] = [tool, "aot", "-o", work / "own.so", days()]
    process.run(command, env={**graft.environment(), "CFLAGS": "-O0"}).require_success("graft aot")
    assert not publish(tool, folder, "--aot", work / "own.so").stderr
    assert not interpreted_in_update(folder, folder)
    assert b"DaysInMonth" not in (folder / MODULE).read_bytes()
    assert not publish(tool, folder, "--aot", work / "own.so", CC="no-such-compiler").stderr
    assert (folder / MODULE).read_bytes() == (work / MODULE).read_bytes()


def test_it_keeps_its_checks_for_another_release(work: Path) -> None:
    folder = work / "dist"
    assert not publish(install_tool(work), folder, "--framework", runtime_pack.framework("10.0.0")).stderr
    assert interpreted_in_update(folder, folder) == {UNREACHED}


def test_damaged_objects_cost_only_a_warning(work: Path) -> None:
    tool, objects = install_tool(work), work / "graft-framework.o"
    objects.write_bytes(objects.read_bytes().replace(b"DaysInMonth", b"DaysInMoons"))
    assert "graft-framework.o is damaged" in publish(tool, work / "dist").stderr
    assert interpreted_in_update(work / "dist", work / "dist") == {UNREACHED}
