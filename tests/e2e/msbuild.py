"""One PackageReference, from a local feed, makes `dotnet run` and `dotnet publish` use Graft."""

import os
import shutil
from pathlib import Path

from devkit import dotnet, graft, native, process

from ._helpers import SCENARIOS, scenario
from .engines import interprets_the_game

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <InvariantGlobalization>true</InvariantGlobalization>
    <NuGetAudit>false</NuGetAudit>
    <DisableTransitiveFrameworkReferenceDownloads>true</DisableTransitiveFrameworkReferenceDownloads>
    <!-- Every build of Graft has the same version, so the user's cache would keep an old one. -->
    <RestorePackagesPath>../packages</RestorePackagesPath>
    {properties}
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="Graft.Build" Version="{version}" />
    <Reference Include="{part}" />
    <None Update="levels/*" CopyToOutputDirectory="PreserveNewest" />
  </ItemGroup>
</Project>
"""
SOURCES = """<configuration>
  <packageSources><add key="graft" value="../feed" /></packageSources>
  <packageSourceMapping>
    <packageSource key="graft"><package pattern="Graft.*" /></packageSource>
    <packageSource key="nuget.org"><package pattern="*" /></packageSource>
  </packageSourceMapping>
</configuration>
"""


def lay_out(work: Path, source: str, properties: str) -> Path:
    path = {"PATH": f"{dotnet.host().parent}{os.pathsep}{os.environ['PATH']}"}
    pack: list[process.Word] = ["cmake", f"-DOUTPUT={work}/feed", "-P", graft.product("package/pack.cmake")]
    process.run(pack, timeout=600, env=path).require_success("packing")
    folder = work / "the game"
    (folder / "levels").mkdir(parents=True)
    (folder / "levels/first.txt").write_text("a level")
    (folder / "nuget.config").write_text(SOURCES)
    shutil.copy(SCENARIOS / source, folder)
    version, part = graft.setting("CMAKE_PROJECT_VERSION"), scenario("engines/Part", library=True)
    (folder / "Game.csproj").write_text(PROJECT.format(properties=properties, version=version, part=part))
    return folder


def sdk(folder: Path, verb: str, *words: process.Word) -> process.Result:
    command: list[process.Word] = [dotnet.host(), verb, "--disable-build-servers", *words]
    return process.run(command, cwd=folder, timeout=900, env={"CFLAGS": "-O0"})


def test_an_app_runs_and_is_published(work):
    folder = lay_out(work, "msbuild/Program.cs", "<OutputType>Exe</OutputType>")
    line = ": one|two words, a level, HotUpdate, portable\n"
    ran = sdk(folder, "run", "-c", "Release", "--", "one", "two words").require_success("dotnet run")
    assert ran.stdout == f"Graft{line}", ran.describe()
    ran = sdk(folder, "run", "-c", "Release", "--no-build", "-p:UseGraft=false", "--", "one", "two words")
    assert ran.stdout == f".NET{line}", ran.describe()

    publish = "publish", "--no-build", "-o", work / "dist"
    published = sdk(folder, *publish).require_success("dotnet publish")
    assert "warning" not in published.stdout, published.stdout
    nowhere = {"DOTNET_ROOT": str(work), "GRAFT_SYSTEM_ROOT": str(work), "HOME": str(work), "PATH": ""}
    ran = process.run([native.no_jit_launcher(), work / "dist/Game", "one", "two words"], env=nowhere)
    assert (ran.stdout, ran.stderr) == (f"Graft{line}", ""), ran.describe()

    module = next(folder.glob("obj/**/Game.graft.so"))
    made = module.stat().st_ino, module.stat().st_mtime_ns
    sdk(folder, *publish).require_success("publishing again")
    assert (module.stat().st_ino, module.stat().st_mtime_ns) == made and (
        work / "dist" / module.name
    ).exists()
    assert not any(work.glob("dist/**/System.Text.RegularExpressions.dll"))
    sdk(folder, *publish, "-p:GraftAot=false", "-p:GraftKeep=System.Text.RegularExpressions")
    assert any(work.glob("dist/**/System.Text.RegularExpressions.dll"))
    assert not (work / "dist" / module.name).exists()

    refused = sdk(folder, *publish, "-p:GraftKeep=Absent")
    assert refused.status and "error : graft: --keep: there is no assembly Absent" in refused.stdout, refused


def test_a_self_contained_export_and_app(work):
    properties = (
        "<EnableDynamicLoading>true</EnableDynamicLoading><AllowUnsafeBlocks>true</AllowUnsafeBlocks>"
    )
    folder = lay_out(work, "engines/Game.cs", properties)
    export = "--use-current-runtime", "--self-contained", "-o", work / "export"
    sdk(folder, "publish", *export).require_success("dotnet publish")
    assert not interprets_the_game(work / "export/libhostfxr.so", "godot_export", work / "export")
    assert "/Part.dll" in next(folder.glob("obj/**/request.txt")).read_text().splitlines()[0]
    assert not any(work.glob("export/*clrjit*")) and not any(work.glob("export/*.build"))

    # The same packages serve a self-contained app.
    app = *export[:-1], work / "dist", "-c", "Debug", "-p:OutputType=Exe", "-p:GraftAot=false"
    assert "warning" not in sdk(folder, "publish", *app).require_success("dotnet publish").stdout
    assert (work / "dist/shared/LICENSE.txt").exists() and not any(work.glob("dist/System.*"))
    assert process.run([native.no_jit_launcher(), work / "dist/Game", "one"]).stdout.startswith("one\n")

    refused = sdk(folder, "publish", *export, "--no-build", "-p:PublishTrimmed=true")
    assert refused.status and "GRAFT002: Graft cannot publish with PublishTrimmed" in refused.stdout, refused
