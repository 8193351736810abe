"""Which installation an app runs on, which version in it, and whose copy of an assembly."""

import json
import platform
import shutil
from pathlib import Path

from devkit import cache, dotnet, graft, process
from devkit.process import Environment, Result
from runner import oracle

from ._helpers import SCENARIOS, copy_app, expect_refusal, scenario

CORE, WEB = "Microsoft.NETCore.App", "Some.Web.App"
CORELIB = "System.Private.CoreLib"


def install(root: Path, *versions: str) -> Path:
    (root / "shared" / CORE).mkdir(parents=True)
    for version in versions:
        (root / "shared" / CORE / version).symlink_to(graft.framework())
    return root


def alone_in(root: Path) -> dict[str, str]:
    """An environment in which nothing leads to the machine's own .NET."""
    places = {"GRAFT_SYSTEM_ROOT": str(root), "HOME": str(root / "home"), "PATH": str(root)}
    return {"DOTNET_ROOT": "", "DOTNET_ROOT_X64": "", "DOTNET_ROOT_ARM64": "", **places}


def chosen(result: Result) -> str:
    folder, agrees = result.require_success("graft run").stdout.split()
    assert agrees == "True", "the trusted assemblies have another file"
    return folder


def test_the_usual_places_in_their_order(work: Path) -> None:
    app, env = scenario("hosting/Where"), alone_in(work)
    architecture = "arm64" if graft.is_emulated() or platform.machine() == "aarch64" else "x64"

    def expect(version: str) -> None:
        assert chosen(graft.run("run", app, CORELIB, env=env)) == version

    expect_refusal(graft.run("run", app, CORELIB, env=env), "Install the .NET 10 runtime")
    for patch, folder in enumerate(["home/.dotnet", "usr/lib/dotnet", "usr/share/dotnet"]):
        install(work / folder, f"10.0.{patch}")
        expect(f"10.0.{patch}")
    (work / "etc/dotnet").mkdir(parents=True)
    for patch, name in (3, "install_location"), (4, f"install_location_{architecture}"):
        root = install(work / f"with space {patch}", f"10.0.{patch}")
        (work / "etc/dotnet" / name).write_bytes(f"{root}\r\n".encode("utf-8-sig"))
        expect(f"10.0.{patch}")
    for patch, name in (5, "DOTNET_ROOT"), (6, f"DOTNET_ROOT_{architecture.upper()}"):
        env[name] = str(install(work / name, f"10.0.{patch}"))
        expect(f"10.0.{patch}")


def test_rolling_forward(work: Path) -> None:
    root = install(work / "dotnet", "9.0.20", "10.0.2", "10.0.9", "10.0.10", "10.0.11-rc.9", "10.0.11-rc.10")

    def run(version: str, env: Environment | None = None, **options: object) -> Result:
        framework = {"name": CORE, "version": version}
        app = copy_app(scenario("hosting/Where"), work / "app", framework=framework, **options)
        return graft.run("run", app, CORELIB, env={**alone_in(work), "DOTNET_ROOT": str(root), **(env or {})})

    assert chosen(run("10.0.0")) == chosen(run("10.0.10")) == chosen(run("8.0.30")) == "10.0.10"
    assert chosen(run("10.0.11-rc.1")) == "10.0.11-rc.10"
    assert chosen(run("10.0.0", {"DOTNET_ROLL_FORWARD_TO_PRERELEASE": "1"})) == "10.0.11-rc.10"
    assert chosen(run("10.0.9", rollForward="disable")) == "10.0.9"
    assert chosen(run("10.0.3", applyPatches=False)) == "10.0.9"
    assert chosen(run("8.0.0", {"DOTNET_ROLL_FORWARD": "Major"}, rollForward="Disable")) == "10.0.10"
    expect_refusal(run("10.0.11"), "Where.runtimeconfig.json", "10.0.11 or later", "10.0.10")
    expect_refusal(run("10.0.3", rollForward="Disable"), "10.0.3 exactly")
    expect_refusal(run("8.0.0", rollForward="LatestPatch"), "8.0.0", "DOTNET_ROLL_FORWARD")
    expect_refusal(run("10.1.0"), "10.1.0")
    expect_refusal(run("ten"), "'ten'")
    expect_refusal(run("10.0.0", rollForward="Sideways"), "Sideways")


def test_a_named_framework_must_have_the_patch(work: Path) -> None:
    installed = dotnet.framework().name
    for version in installed, "10.0.999":
        app = copy_app(scenario("hosting/Where"), work, framework={"name": CORE, "version": version})
        result = graft.run("run", "--framework", graft.framework(), app, CORELIB)
        if version == installed:
            assert chosen(result) == graft.framework().name
        else:
            expect_refusal(result, version, f"only {installed}")


def part(name: str, version: str, file_version: str, folder: Path) -> None:
    attributes = f'[assembly: System.Reflection.AssemblyVersion("{version}")]'
    attributes += f'[assembly: System.Reflection.AssemblyFileVersion("{file_version}")]'
    sources = SCENARIOS / "hosting/Part.cs", cache.text_file("Versions.cs", attributes)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(dotnet.compile_cs(*sources, name=name, library=True), folder)


def test_the_newer_copy_of_an_assembly_wins(work: Path) -> None:
    app, name = copy_app(scenario("hosting/Where"), work / "app"), "System.Formats.Tar"
    for version, file_version, is_newer in [
        ("10.0.0.0", "10.0.60000.1", True),
        ("10.0.0.0", "10.0.9.60000", False),
        ("9.0.0.0", "99.0.0.0", False),
    ]:
        part(name, version, file_version, app.parent)
        files = {"Where.dll": {}, f"{name}.dll": {"assemblyVersion": version, "fileVersion": file_version}}
        manifest = {
            "runtimeTarget": {"name": "net"},
            "targets": {"net": {"Where/1.0.0": {"runtime": files}}},
            "libraries": {"Where/1.0.0": {"type": "project", "serviceable": False, "sha512": ""}},
        }
        app.with_suffix(".deps.json").write_text(json.dumps(manifest))
        result = graft.run("run", app, name)
        assert (chosen(result) == "app") == is_newer, result.describe()
        if not graft.is_emulated():
            oracle.expect_same(process.run([dotnet.host(), app, name]), result)


def test_a_plug_in_brings_a_copy_of_a_library(work: Path) -> None:
    app = copy_app(scenario("hosting/Copies"), work / "app")
    part("Rules", "2.0.0.0", "2.0.0.0", app.parent)
    for when, name, version, answer in [
        ("before", "Rules", "1.0.0.0", "app"),
        ("after", "Rules", "1.0.0.0", "app"),
        ("after", "Rules", "2.0.0.0", "app"),
        ("after", "Rules", "3.0.0.0", "refused"),
        ("before", "System.Formats.Tar", "11.0.0.0", "refused"),
    ]:
        part(name, version, "1.0.0.0", work / "plug-in")
        words = app, when, work / "plug-in" / f"{name}.dll"
        assert graft.run("run", *words).stdout.split() == [answer, answer], words
        assert process.run([dotnet.host(), *words]).stdout.split() == [answer, answer], words


def test_an_update_takes_the_place_of_a_library(work: Path) -> None:
    """.NET would give the app's own, or refuse."""
    app = copy_app(scenario("hosting/Copies"), work / "app")
    part("Rules", "2.0.0.0", "2.0.0.0", app.parent)
    for version in "2.0.0.0", "3.0.0.0":
        part("Rules", version, "1.0.0.0", work / "update")
        assert graft.run("run", app, "before", work / "update/Rules.dll").stdout.split() == ["update"] * 2


def test_a_further_framework(work: Path) -> None:
    root = install(work / "dotnet", "10.0.5")
    for version in "10.0.1", "10.0.4", "10.0.6":
        part("Web", "10.0.0.0", "10.0.9.60000", root / "shared" / WEB / version)

    def run(version: str) -> Result:
        frameworks = [{"name": CORE, "version": "10.0.0"}, {"name": WEB, "version": version}]
        app = copy_app(scenario("hosting/Where"), work / "app", framework=None, frameworks=frameworks)
        return graft.run("run", "--framework", root, app, "Web")

    assert chosen(run("10.0.0")) == "10.0.4"
    expect_refusal(run("10.0.5"), WEB, "10.0.5 or later")
    part("Web", "9.0.0.0", "99.0.0.0", work / "app")
    assert chosen(run("10.0.0")) == "10.0.4"
    part("Web", "10.0.0.0", "10.0.60000.1", work / "app")
    assert chosen(run("10.0.0")) == "app"
