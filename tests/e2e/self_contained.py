"""An app in the framework's own folder is like any other, even if a library's name starts with System."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

from devkit import dotnet, graft

from ._helpers import SCENARIOS, scenario

LIBRARY = "System.OurOwn"


def library(*defines: str) -> Path:
    return dotnet.compile_cs(SCENARIOS / "hosting/Part.cs", name=LIBRARY, library=True, defines=defines)


def lay_out(folder: Path) -> Path:
    app: Path = scenario("hosting/SelfContained", references=[library(), graft.product("Graft.Runtime.dll")])
    shutil.copytree(app.parent, folder)
    for file in graft.framework().iterdir():
        (folder / file.name).symlink_to(file)
    return folder / app.name


def test_it_has_line_numbers_and_takes_patches(work: Path) -> None:
    result = graft.run("run", lay_out(work / "app"), library("NEXT")).require_success("graft run")
    assert result.stdout == "True\nnext\n", result.describe()


def test_it_takes_this_platforms_build_of_a_library(work: Path) -> None:
    app, asset = lay_out(work / "app"), f"runtimes/unix/lib/{LIBRARY}.dll"
    (app.parent / asset).parent.mkdir(parents=True)
    shutil.copy(library("NEXT"), app.parent / asset)
    package = {"runtimeTargets": {asset: {"rid": "unix", "assetType": "runtime"}}}
    manifest = {"runtimeTarget": {"name": "net"}, "targets": {"net": {f"{LIBRARY}/1.0.0": package}}}
    app.with_suffix(".deps.json").write_text(json.dumps(manifest))
    assert graft.run("run", app).stdout == "True\nnext\n"


def test_it_can_be_watched(work: Path) -> None:
    app, rebuilt = lay_out(work / "app"), library("NEXT")
    pipe, env = subprocess.PIPE, {**os.environ, **graft.environment()}
    with subprocess.Popen(
        graft.command("watch", app), stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=env
    ) as watcher:
        assert watcher.stdout and watcher.stderr
        timer = threading.Timer(120, watcher.kill)
        timer.start()
        try:
            assert [watcher.stdout.readline(), watcher.stdout.readline()] == ["True\n", "first\n"]
            os.replace(shutil.copy(rebuilt, work / "next"), app.with_name(rebuilt.name))
            assert f"patched {rebuilt.name}" in watcher.stderr.readline()
            assert watcher.communicate("\n")[0] == "next\n"
        finally:
            timer.cancel()
            watcher.kill()


def test_it_never_runs_stale_native_code(work: Path) -> None:
    app = lay_out(work / "app")
    module = graft.build_module(work, app, app.with_name(f"{LIBRARY}.dll"))
    assert graft.run("run", "--aot", module, app).stdout == "True\nfirst\n"
    shutil.copy(library("NEXT"), app.parent)
    result = graft.run("run", "--aot", module, app)
    assert (result.stdout, result.stderr) == ("True\nnext\n", ""), result.describe()


def test_it_is_published_from_any_folder(work: Path) -> None:
    """Three folders up there is a "shared", as there is from an installed framework."""
    app = lay_out(work / "shared/game/linux")
    for folder in work, app.parent:
        (folder / "LICENSE.txt").unlink(missing_ok=True)
        (folder / "LICENSE.txt").write_text("the game's")
    result = graft.run("publish", "--no-aot", "-o", work / "dist", app).require_success("graft publish")
    assert "LICENSE.txt was not found" in result.stderr, result.describe()
    assert graft.run("run", work / "dist" / app.name).stdout == "True\nfirst\n"
