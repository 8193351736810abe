"""What `graft publish` leaves out, and that nothing is lost with it."""

import json
import os
import shutil
from pathlib import Path

from devkit import cache, dotnet, graft, process
from runner import oracle

from ._helpers import names_in

CORELIB = "System.Private.CoreLib"
# Resources, constant data, debug directories and the kind of file, through reflection and from the bytes.
READER = """using System; using System.IO; using System.Linq; using System.Reflection;
    using System.Reflection.Metadata; using System.Reflection.PortableExecutable;
    Assembly corelib = typeof(object).Assembly;
    corelib.ManifestModule.GetPEKind(out var kind, out var machine);
    Console.WriteLine($"{kind} {machine} {new OverflowException().Message} {DateTime.DaysInMonth(2024, 2)}");
    using var reader = new PEReader(File.OpenRead(corelib.Location));
    Console.WriteLine(reader.ReadCodeViewDebugDirectoryData(reader.ReadDebugDirectory()[1]).Guid);
    MetadataReader metadata = reader.GetMetadataReader();
    int last = metadata.GetMethodDefinition(metadata.MethodDefinitions.Last()).RelativeVirtualAddress;
    Console.WriteLine(Convert.ToHexString(reader.GetMethodBody(last).GetILBytes()));"""
USED, UNUSED = "System.DateTime::DaysInMonth", "System.Globalization.ISOWeek::GetWeeksInYear"


def publish(tool: Path, app: Path, folder: Path, *options: str) -> Path:
    env = {**graft.environment(), "CFLAGS": "-O0"}
    process.run([tool, "publish", app, "-o", folder, *options], env=env).require_success("graft publish")
    return folder / app.stem


def tool_with_framework_module(work: Path, *methods: str) -> Path:
    (work / "list").write_text("\n".join(methods))
    module = graft.build_module(work, "--no-aot", "--only", "--profile", work / "list", env={"CFLAGS": "-O0"})
    module.rename(work / "graft-framework.so")
    return Path(shutil.copy(graft.product(), work))


def test_the_framework_loses_only_its_machine_code(work: Path) -> None:
    app = dotnet.compile_cs(cache.text_file("Reader.cs", READER))
    launcher = publish(graft.product(), app, work / "dist", "--no-aot")
    oracle.expect_same(oracle.on_dotnet(app), process.run([launcher]))
    (corelib,) = (work / "dist").rglob(f"{CORELIB}.dll")
    assert corelib.stat().st_size < (dotnet.framework() / corelib.name).stat().st_size / 2
    assert not list((work / "dist").rglob("*hostpolicy*"))
    assert launcher.stat().st_size < graft.product("graft-launcher").stat().st_size
    assert (
        b"graft_native.h" in graft.product().read_bytes() and b"graft_native.h" not in launcher.read_bytes()
    )
    graft.run("check", "--against", work / "dist", app).require_success("graft check")
    # A module takes the copy for the very same build, and so need not check its methods one by one.
    (work / "list").write_text(USED)
    for name, framework in ("original", dotnet.framework()), ("copy", corelib.parent):
        options: list[process.Word] = [
            "--framework",
            framework,
            "--no-aot",
            "--only",
            "--profile",
            work / "list",
        ]
        graft.run("aot", "--emit-c", work / name, *options).require_success("graft aot")
    assert (work / "original/list_module.c").read_text() == (work / "copy/list_module.c").read_text()
    # Publishing from a published framework changes nothing more.
    publish(graft.product(), app, work / "again", "--no-aot", "--framework", str(corelib.parent))
    assert next((work / "again").rglob(corelib.name)).read_bytes() == corelib.read_bytes()


def test_only_reachable_framework_code_is_shipped(work: Path) -> None:
    def interpreted_with(folder: Path) -> set[str]:
        """By a copy of the tool that has the folder's module for its own."""
        host = work / f"{folder.name}-host"
        host.mkdir()
        for path in graft.product(), folder / "graft-framework.so":
            shutil.copy2(path, host)
        command: list[process.Word] = [
            host / "graft",
            "run",
            "--framework",
            folder,
            "--stats",
            host / "stats",
        ]
        oracle.expect_same(oracle.on_dotnet(update), process.run([*command, update]))
        return {USED, UNUSED} & {*names_in(CORELIB, json.loads((host / "stats").read_text())["interpreted"])}

    source = "System.Console.WriteLine(new System.Func<int, int, int>(System.DateTime.DaysInMonth)(2024, 2));"
    app = dotnet.compile_cs(cache.text_file("Days.cs", source))
    more = "System.Console.WriteLine(System.Globalization.ISOWeek.GetWeeksInYear(2020));"
    update = dotnet.compile_cs(cache.text_file("Days.cs", source + more))
    tool = tool_with_framework_module(work, USED, UNUSED)
    assert process.run([publish(tool, app, work / "least")]).stdout == "29\n"
    assert interpreted_with(work / "least") == {UNUSED}
    assert b"Graft_HotUpdate" not in (work / "least/Days.graft.so").read_bytes()

    graft.run("keygen", "-o", work / "studio").require_success("graft keygen")
    for is_whole in True, False:
        options = [] if is_whole else ["--small"]
        publish(tool, app, work / "updated", "--trust", str(work / "studio.pub"), *options)
        assert (b"GetWeeksInYear" in (work / "updated/graft-framework.so").read_bytes()) == is_whole

    publish(tool, app, work / "whole", "--keep", "native")
    # With another time, the framework's contents are compared with those of the original files.
    for path in (work / "whole").rglob("*.dll"):
        os.utime(path, (1, 1))
    assert not interpreted_with(work / "whole")
