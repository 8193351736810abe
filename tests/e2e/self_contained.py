"""An app in the framework's own folder is an app like any other, even if a library's name starts with System."""

import shutil
from pathlib import Path

from devkit import dotnet, graft

from ._helpers import SCENARIOS, scenario

LIBRARY = "System.OurOwn"


def library(*defines: str) -> Path:
    return dotnet.compile_cs(SCENARIOS / "hosting/Part.cs", name=LIBRARY, library=True, defines=defines)


def lay_out(folder: Path) -> Path:
    app = scenario("hosting/SelfContained", references=[library(), graft.product("Graft.Runtime.dll")])
    shutil.copytree(app.parent, folder)
    for file in graft.framework().iterdir():
        (folder / file.name).symlink_to(file)
    return folder / app.name


def test_it_has_line_numbers_and_takes_patches(work: Path) -> None:
    result = graft.run("run", lay_out(work / "app"), library("NEXT")).require_success("graft run")
    assert result.stdout == "True\nnext\n", result.describe()


def test_it_never_runs_stale_native_code(work: Path) -> None:
    app = lay_out(work / "app")
    module = graft.build_module(work, app, app.with_name(f"{LIBRARY}.dll"))
    assert graft.run("run", "--aot", module, app).stdout == "True\nfirst\n"
    shutil.copy(library("NEXT"), app.parent)
    result = graft.run("run", "--aot", module, app)
    assert (result.stdout, result.stderr) == ("True\nnext\n", ""), result.describe()
