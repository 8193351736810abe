"""graft publish, and graft check --against."""

import json
import shutil
from pathlib import Path

from devkit import dotnet, graft, native, process
from runner import oracle
from suites import libraries

from ._helpers import SCENARIOS, expect_refusal, scenario

NO_DOTNET = {"PATH": "/nowhere", "DOTNET_ROOT": "/nowhere", "HOME": "/nowhere"}
OUTPUT = "--help|two words portable 42\nBigInteger\nTrue\n"


def build(folder, *defines):
    program = scenario(
        "publishing/Shipped", references=[scenario("app/Library", library=True)], defines=defines
    )
    shutil.copytree(program.parent, folder)
    shutil.copy(native.compile_c(SCENARIOS / "app/platform.c", library=True), folder)
    return folder / program.name


def publish(app, folder, *options):
    command = graft.unconfined("publish", app, "-o", folder, *options)
    return process.run(command, env=graft.environment(), timeout=600)


def launch(launcher, *words):
    return process.run([native.no_jit_launcher(), launcher, *words], env=NO_DOTNET)


def expect_output(folder, output):
    result = launch(folder / "Shipped", "--help", "two words")
    assert (result.status, result.stdout) == (3, output), f"{result.stdout}{result.describe()}"
    return result


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_runs_without_dotnet(work):
    result = publish(build(work / "app"), work / "first").require_success("publish")
    assert "warning" not in result.stderr, result.stderr
    shutil.rmtree(work / "app")
    folder = (work / "first").rename(work / "мои games")
    expect_output(folder, OUTPUT)

    names = {path.name for path in folder.rglob("*")}
    assert {"Shipped.graft.so", "LICENSE.txt", "ThirdPartyNotices.txt", "graft-notices.txt"} <= names, names
    assert (
        not {"libcoreclr.so", "libclrjit.so", "System.Net.Http.dll", "System.Private.Xml.dll"} & names
    ), names
    (folder / "Shipped.graft.so").write_text("damaged")
    assert "warning" in expect_output(folder, OUTPUT).stderr
    modules = list(folder.glob("*graft*.so"))
    for module in modules:
        module.unlink()
    said = expect_output(folder, OUTPUT).stderr
    assert all(module.name in said for module in modules), said


def test_a_self_contained_app_leaves_coreclr_behind(work: Path) -> None:
    app, folder = build(work / "app"), work / "out"
    for file in dotnet.framework().iterdir():
        (app.parent / file.name).symlink_to(file)
    publish(app, folder, "--no-aot", "--framework", app.parent).require_success("publish")
    assert not list(folder.rglob("libcoreclr.so")) and not list(folder.glob("libSystem.*"))
    expect_output(folder, OUTPUT)


def test_update(work):
    app, update, folder = build(work / "app"), build(work / "update", "UPDATE"), work / "out"
    publish(app, folder, "--no-aot").require_success("publish")
    graft.run("check", "--against", folder, app).require_success("check")
    expect_refusal(graft.run("check", "--against", folder, update), "System.Text.RegularExpressions")

    for kept in "all", "System.Linq, System.Text.RegularExpressions":
        publish(app, folder, "--no-aot", "--keep", kept).require_success("publish")
        graft.run("check", "--against", folder, update).require_success("check")
        assert any(folder.rglob("System.Private.Xml.dll")) == (kept == "all")
    for path in update, update.with_suffix(".pdb"):
        shutil.copy(path, folder)
    expect_output(folder, OUTPUT + "update two\n")


def test_update_of_the_apps_own_parts(work):
    app, folder = build(work / "app"), work / "out"
    publish(app, folder, "--no-aot").require_success("publish")
    shutil.copy(scenario("app/Library", library=True, defines=["BROKEN"]), folder)
    expect_refusal(graft.run("check", "--against", folder, app), "Library::Describe")
    graft.run("check", "--against", folder, app, app.with_name("Library.dll")).require_success("check")
    (folder / "libplatform.so").unlink()
    expect_refusal(graft.run("check", "--against", folder, app), "libplatform.so")
    expect_refusal(graft.run("check", "--against", app.parent, app), "not written by 'graft publish'")


def test_update_of_a_library_under_a_shipped_app(work: Path) -> None:
    def check(*defines: str) -> process.Result:
        update = scenario("publishing/Rules", library=True, defines=defines)
        return graft.run("check", "--against", folder, update)

    used = [scenario(name, library=True) for name in ("publishing/Rules", "app/Library")]
    app = shutil.copytree(scenario("publishing/Board", references=used).parent, work / "app")
    folder = work / "out"
    (app / "Library.dll").unlink()
    shutil.copy(native.compile_c(SCENARIOS / "app/platform.c", library=True), app)
    publish(app / "Board.dll", folder, "--no-aot").require_success("publish")

    check().require_success("a fault that had shipped")
    check("KNOWN_IMPORTS").require_success("libraries that are there, or never were")
    expect_refusal(check("LOST_IMPORT"), "voicechat")
    expect_refusal(check("SIGNATURE"), "Board.dll", "Rules::Roll")
    expect_refusal(check("ABSTRACT"), "Board.dll", "Pawn", "Worth")
    expect_refusal(check("ATTRIBUTE"), "Board.dll", "RankAttribute")


def test_the_players_environment_does_not_choose_the_framework(work: Path) -> None:
    publish(scenario("hosting/Where"), work, "--no-aot").require_success("publish")
    for policy in "Disable", "nonsense":
        result = graft.run("run", work / "Where.dll", "Where", env={"DOTNET_ROLL_FORWARD": policy})
        assert result.stdout == f"{work.name} True\n", result.describe()


def test_other_files_are_left_alone(work):
    app, folder = build(work / "app"), work / "out"
    folder.mkdir()
    for name in "Library.dll", "save.dat":
        (folder / name).write_text("mine")
    expect_refusal(publish(app, folder, "--no-aot"), "Library.dll", "in the way")
    assert files_in(folder) == {"Library.dll", "save.dat"} and (folder / "Library.dll").read_text() == "mine"
    expect_refusal(publish(app, app.parent, "--no-aot"), "in the way")

    (folder / "Library.dll").unlink()
    for _ in range(2):
        publish(app, folder, "--no-aot").require_success("publish")
    manifest = json.loads((folder / "graft-app.json").read_text())
    assert files_in(folder) == {*manifest["files"], "graft-app.json", "save.dat"}

    manifest["files"].append("../app/Library.dll")
    (folder / "graft-app.json").write_text(json.dumps(manifest))
    expect_refusal(publish(app, folder, "--no-aot"), "graft-app.json", "damaged")
    assert app.with_name("Library.dll").exists()


def test_a_failure_leaves_the_earlier_folder(work):
    def contents():
        return {name: (folder / name).read_bytes() for name in files_in(folder)}

    app, update, folder = build(work / "app"), build(work / "update", "UPDATE"), work / "out"
    publish(app, folder, "--no-aot", "--keep", "System.Net.Http").require_success("publish")
    (update.parent / "runtimes/linux/native").mkdir(parents=True)
    shutil.copy(update.with_name("libplatform.so"), update.parent / "runtimes/linux/native")
    (folder / "runtimes").write_text("a file, where the update's last folder must go")
    before = contents()
    expect_refusal(publish(update, folder, "--no-aot"), "runtimes")
    expect_refusal(publish(folder / app.name, folder, "--no-aot"), "onto itself")
    assert contents() == before

    assert not publish(folder / app.name, work / "copy", "--no-aot").require_success("publish").stderr


def test_mistakes(work):
    app, folder = build(work / "app"), work / "out"
    expect_refusal(publish(app.with_name("Library.dll"), folder), "no Main")
    expect_refusal(publish(app, folder, "--keep", "System.Nothing"), "System.Nothing")
    expect_refusal(publish(app, folder, "--aot", app), "not a native module")
    assert not folder.exists()
    app.with_name("Library.dll").unlink()
    assert "warning: Shipped refers to Library" in publish(app, folder, "--no-aot").stderr


def test_projects_with_packages_and_resources(work):
    for project, words in ("Localized", []), ("Packages", ["json"]):
        program = libraries.build(project)
        publish(program, work / project, "--no-aot").require_success("publish")
        oracle.expect_same(oracle.on_dotnet(program, *words), launch(work / project / project, *words))
