"""One host goes through the engines' start-up sequences, with .NET's libraries and with Graft's."""

import hashlib
import json
import shutil
import signal
from pathlib import Path

from devkit import dotnet, graft, native, process
from runner import oracle

from ._helpers import SCENARIOS, copy_app, scenario

ASSET = "runtimes/unix/lib/net10.0/Part.dll"
SETTINGS = {"System.Globalization.Invariant": True, "Game.Mode": "from the file", "Game.Lives": 3}
ENVIRONMENT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


def framework(version: str, name: str = "Microsoft.NETCore.App") -> dict[str, object]:
    return {"framework": {"name": name, "version": version}}


CONFIGS: dict[str, dict[str, object]] = {
    "other": {**framework("10.0.0"), "configProperties": {"Game.Mode": "other"}},
    "future": framework("99.0.0"),
    "patch": framework("10.0.999"),
    "unknown": framework("10.0.0", "Unknown.App"),
    "web": framework("10.0.0", "Microsoft.AspNetCore.App"),
    "frameless": {},
}


def write_deps(path: Path, part: dict[str, object]) -> None:
    packages = {"Game/1.0.0": {"runtime": {"Game.dll": {}}}, "Part/1.0.0": part}
    libraries = {name: {"type": "project", "serviceable": False, "sha512": ""} for name in packages}
    path.write_text(
        json.dumps({"runtimeTarget": {"name": "net"}, "targets": {"net": packages}, "libraries": libraries})
    )


def copy_game(folder: Path, **options: object) -> None:
    part = scenario("engines/Part", library=True)
    options.setdefault("configProperties", SETTINGS)
    copy_app(scenario("engines/Game", references=[part]), folder, **options)
    shutil.copy(part, folder)


def lay_out(work: Path, **options: object) -> Path:
    folder = work / "the game"
    copy_game(folder, **options)
    (folder / ASSET).parent.mkdir(parents=True)
    shutil.copy(scenario("engines/Part", library=True, defines=["UNIX"]), folder / ASSET)
    portable: dict[str, object] = {"runtime": {"Part.dll": {}}}
    specific = {ASSET: {"rid": "unix", "assetType": "runtime"}}
    write_deps(folder / "Game.deps.json", {**portable, "runtimeTargets": specific})
    write_deps(folder / "other.deps.json", portable)
    for name, config in CONFIGS.items():
        (folder / f"{name}.json").write_text(json.dumps({"runtimeOptions": config}))
    for name in "dll", "runtimeconfig.json":
        shutil.copy(folder / f"Game.{name}", folder / f"BadDeps.{name}")
    for name in "damaged.json", "BadDeps.deps.json":
        (folder / name).write_text('{"unfinished": ')
    return folder


def dotnets_hostfxr() -> Path:
    return next(dotnet.host().parent.glob("host/fxr/10.*/libhostfxr.so"))


def lay_out_self_contained(work: Path) -> Path:
    folder = work / "exported"
    shutil.copytree(dotnet.framework(), folder, ignore=shutil.ignore_patterns("*.json"))
    shutil.copy(dotnets_hostfxr(), folder)
    included = [{"name": "Microsoft.NETCore.App", "version": dotnet.framework().name}]
    copy_game(folder, framework=None, includedFrameworks=included)
    return folder


def run_engine(
    library: Path, sequence: str, folder: Path, *, on_graft: bool = True, **more: str
) -> process.Result:
    engine = native.compile_c(SCENARIOS / "engines/engine.c")
    launcher = [native.no_jit_launcher()] if on_graft else []
    env = {**graft.environment(), **ENVIRONMENT, **more}
    return process.run([*launcher, engine, library, sequence, folder, dotnet.host().parent], env=env)


def compare(work: Path, sequence: str, status: int = 0) -> str:
    folder = lay_out(work)
    expected = run_engine(dotnets_hostfxr(), sequence, folder, on_graft=False)
    assert expected.status == status, expected.describe()
    oracle.expect_same(expected, run_engine(graft.product("libgraft-host.so"), sequence, folder))
    return expected.stdout


def compare_replacing(work: Path, sequence: str, loaded: str, replaced: str) -> str:
    folder = lay_out_self_contained(work)
    expected = run_engine(folder / loaded, sequence, folder, on_graft=False).require_success(".NET")
    shutil.copy(graft.product("libgraft-host.so"), folder / replaced)
    oracle.expect_same(expected, run_engine(folder / loaded, sequence, folder, AS_FOR_MONO="1"))
    return expected.stdout


def test_godot_editor(work):
    assert compare(work, "godot_editor").count("its library is for this platform") == 2


def test_godot_export(work):
    assert "at 101, 7527" in compare_replacing(work, "godot_export", "libhostfxr.so", "libhostfxr.so")


def test_godot_without_hostfxr(work):
    assert "at 101, 7527" in compare_replacing(work, "godot_coreclr", "libcoreclr.so", "libcoreclr.so")


def test_under_dotnets_own_hostfxr(work):
    assert "at 101, 7527" in compare_replacing(work, "godot_export", "libhostfxr.so", "libcoreclr.so")


def test_unreal_sharp(work):
    assert "in the default context: False" in compare(work, "unreal_sharp")


def test_coral(work):
    assert f"base directory: {work}/the game\n" in compare(work, "coral")


def test_flax(work):
    assert "in the default context: True" in compare(work, "flax")


def test_an_app_runs(work):
    assert "--level|the café\n" in compare(work, "app")


def test_the_command_line_names_other_files(work):
    assert "mode: other, lives: \nits library is portable" in compare(work, "exec")


def test_properties(work):
    assert "mode: from the engine, lives: \n" in compare(work, "properties")


def test_later_contexts(work):
    assert "opened meanwhile: 1\n" in compare(work, "later_contexts")


def test_failures(work):
    assert "80008096\n  explained" in compare(work, "failures")


def test_every_kind_of_delegate(work):
    assert "\n42 4\n" in compare(work, "delegates")


def test_the_rest_of_coreclr(work):
    assert compare_replacing(work, "coreclr", "libcoreclr.so", "libcoreclr.so").endswith("3 4\n")


def test_exit_ends_the_process(work):
    assert compare(work, "exits", status=7).endswith("saved\n")


def test_an_unhandled_exception_aborts(work):
    assert "goes on" not in compare(work, "throws", status=-signal.SIGABRT)


def test_dotnets_launcher_finds_it_in_an_installation(work):
    folder, root = lay_out(work), work / "root"
    (root / "host/fxr/10.0.0").mkdir(parents=True)
    (root / "host/fxr/10.0.0/libhostfxr.so").symlink_to(graft.product("libgraft-host.so"))
    (root / "shared").symlink_to(dotnet.host().parent / "shared")
    # The SDK writes the app's name over the hash of "foobar".
    blank = next(
        dotnet.host().parent.glob("packs/Microsoft.NETCore.App.Host.*/10.*/runtimes/*/native/apphost")
    )
    placeholder = hashlib.sha256(b"foobar").hexdigest().encode()
    (folder / "Game").write_bytes(blank.read_bytes().replace(placeholder, b"Game.dll".ljust(64, b"\0")))
    (folder / "Game").chmod(0o755)
    expected = process.run([folder / "Game", "one"], env={"DOTNET_ROOT": str(dotnet.host().parent)})
    assert expected.stdout.startswith("one\n"), expected.describe()
    actual = process.run([native.no_jit_launcher(), folder / "Game", "one"], env={"DOTNET_ROOT": str(root)})
    oracle.expect_same(expected, actual)


def interprets_the_game(library: Path, sequence: str, folder: Path) -> bool:
    result = run_engine(library, sequence, folder, GRAFT_TIER="1", GRAFT_SHOW="Entry::Update")
    assert "at 101, 7527" in result.stdout and "warning" not in result.stderr, result.describe()
    return "Entry::Update" in result.stderr


def test_a_native_module_comes_from_a_property(work):
    folder, library = lay_out(work), graft.product("libgraft-host.so")
    assert interprets_the_game(library, "coral", folder)
    copy_game(folder, configProperties={**SETTINGS, "Graft.NativeModule": "module.so"})
    result = run_engine(library, "coral", folder).require_success("coral")
    assert "the app will be interpreted" in result.stderr and f"{folder}/module.so" in result.stderr
    graft.build_module(folder, folder / "Game.dll", env={"CFLAGS": "-O0"})
    assert not interprets_the_game(library, "coral", folder)
    assert not interprets_the_game(library, "flax", folder)


def test_a_native_module_lies_beside_the_library(work):
    folder = lay_out_self_contained(work)
    graft.build_module(work, folder / "Game.dll", env={"CFLAGS": "-O0"}).rename(folder / "Game.graft.so")
    for name, sequence in ("libhostfxr.so", "godot_export"), ("libcoreclr.so", "godot_coreclr"):
        shutil.copy(graft.product("libgraft-host.so"), folder / name)
        assert not interprets_the_game(folder / name, sequence, folder), sequence
