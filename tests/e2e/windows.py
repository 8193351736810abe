"""What only Windows has. These run under wine, on a build for win-x64."""

import json
import shutil
import zipfile

from devkit import ROOT, graft, native, process, wine
from runner import TESTS, oracle

from ._helpers import SCENARIOS, copy_app, names_in, scenario
from ._watching import watching

APPLIES = graft.is_for_windows()


def game(*defines):
    return scenario("patch/Game", library=True, defines=defines)


def expect_as_on_dotnet(work, name, env=None):
    program = scenario(f"windows/{name}")
    expected = oracle.on_dotnet_for_windows(program, env)
    for options in [], ["--jit", "--tier=1"], ["--aot", graft.build_module(work, program)]:
        oracle.expect_same(expected, graft.run("run", *options, program, cwd=work, env=env))


def test_waits(work):
    expect_as_on_dotnet(work, "Waits")


def test_win32_in_a_legacy_code_page(work):
    expect_as_on_dotnet(work, "Win32", wine.WESTERN)


def test_member_functions_return_structs_after_this(work):
    expect_as_on_dotnet(work, "Members")


def test_math_is_the_c_runtimes(work):
    expect_as_on_dotnet(work, "Mathematics")


def test_cultures_are_the_systems(work):
    result = graft.run("run", copy_app(scenario("windows/Cultures"), work, configProperties=None))
    # The first is the locale that devkit/wine.py gives the system.
    expected = "hi-IN\n1.234,5 Dienstag, 5. März 2024\nİ svenska (Sverige) -1\n1 True\n"
    assert result.stdout == expected, result.describe()


def test_paths_of_every_form(work):
    program = scenario("windows/Places", references=[game()])
    library = native.compile_c(TESTS / "programs/interop/libraries.c", library=True, compiler=wine.COMPILER)
    module, arguments = graft.build_module(work, program), ["", 'a "b" c\\', "ü游戏", "*"]
    plain, long = work / "Spiele für 游戏 𝄞", work.joinpath(*["very long " * 9 + "name"] * 4)
    for folder in plain, long:
        shutil.copytree(program.parent, folder)
        for file in library, module:
            shutil.copy(file, folder)

    shown = wine.path(plain)
    forms = (
        shown,
        shown.replace("\\", "/").replace("Z:", "z:"),
        f"\\\\?\\{shown}",
        f".\\none\\..\\{plain.name}",
    )
    for form, folder in *((form, shown) for form in forms), (wine.path(long), wine.path(long)):
        words = ["--aot", f"{form}\\module.dll", "--stats", f"{form}\\統計.json", f"{form}\\Places.dll"]
        result = graft.run("run", *words, *arguments, cwd=work, env=wine.WESTERN)
        lines = [f"{folder}\\", f"{folder}\\Game.dll", f"{folder}\\Places.dll", "7 " + "|".join(arguments)]
        assert (result.stdout.splitlines(), result.stderr) == (lines, ""), f"{form}: {result}"
    interpreted = names_in("Places", json.loads((long / "統計.json").read_text())["interpreted"])
    assert not any("Main" in name for name in interpreted), interpreted


def test_many_objects_fit_in_a_command(work):
    folder = work.joinpath(*['a "folder" ' * 20] * 16)
    folder.mkdir(parents=True)
    module = graft.build_module(folder, scenario("modules/Lambdas"), game(), env={"CFLAGS": "-O0"})
    assert module.exists() and (folder / "module.dll.build/objects.txt").exists()


def test_watch_locks_nothing(work):
    """A compiler's copy overwrites in place, which Windows refuses while a file is open or mapped."""
    app = scenario("patch/Watched", references=[game()])
    shutil.copytree(app.parent, work, dirs_exist_ok=True)
    shutil.copy(game().with_suffix(".pdb"), work)
    with watching(work / app.name) as watched:
        assert watched.ask() == "2 101"
        for file in app, app.with_suffix(".pdb"), game("V2").with_suffix(".pdb"), game("V2"):
            copy = wine.command("cmd", "/c", "copy", "/y", file, work / file.name)
            process.run(copy, env=wine.environment()).require_success(f"copy {file.name}")
        watched.said("patched Game.dll")
        assert watched.ask() == "3 102"


def test_a_native_crash_names_its_frames(work):
    program = scenario("profiling/Crash")
    for options in [], ["--aot", graft.build_module(work, program)]:
        for how, fault in (
            ("call", "an access violation"),
            ("pointer", "an access violation"),
            ("abort", "SIGABRT"),
        ):
            result = graft.run("run", *options, program, how)
            assert (
                result.status and fault in result.stderr and "Crash::Play" in result.stderr
            ), result.describe()


def test_hostfxr_speaks_utf16(work):
    folder, part = work / "游戏", scenario("engines/Part", library=True)
    copy_app(scenario("engines/Game", references=[part]), folder)
    shutil.copy(part, folder)
    engine = native.compile_c(SCENARIOS / "windows/wide_engine.c", compiler=wine.COMPILER)
    result = process.run(
        graft.launch(engine, graft.product("graft-host.dll")), cwd=work, env=graft.environment()
    )
    lines = result.require_success("the engine").stdout.splitlines()
    assert lines[0].endswith("无.json") and lines[1] == wine.path(folder) + "\\", lines
    assert "mode: 简单, lives: " in lines, lines


# ---- The package ----

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(Host C)
find_package(Graft REQUIRED)
foreach(kind shared static)
    add_executable(${kind} %s)
    target_link_libraries(${kind} Graft::${kind})
    graft_copy_companions(${kind})
endforeach()
"""


def unpack(work):
    process.run(["cpack", "-B", work], cwd=graft.BUILD, timeout=600).require_success("cpack")
    archive = next(work.glob("graft-*-windows-x86_64.zip"))
    zipfile.ZipFile(archive).extractall(work)
    return work / archive.stem


def expect_msvc_to_link(work, package):
    (work / "kernel32.def").write_text("LIBRARY kernel32.dll\nEXPORTS\nExitProcess\n")
    strictly = ["-ffreestanding", "-Wall", "-Wextra", "-Werror", f"-I{package}/include"]
    host = package / "bin/host.exe"
    for command in (
        [
            "clang",
            "--target=x86_64-pc-windows-msvc",
            *strictly,
            "-c",
            SCENARIOS / "windows/msvc_host.c",
            "-o",
            "host.obj",
        ],
        ["lld-link", "/machine:x64", "/def:kernel32.def", "/out:kernel32.lib"],
        [
            "lld-link",
            "/entry:start",
            "/subsystem:console",
            "/opt:ref",
            f"/out:{host}",
            "host.obj",
            "kernel32.lib",
            package / "lib/graft.lib",
        ],
    ):
        process.run(command, cwd=work).require_success(str(command[0]))
    shutil.copy(game(), work)
    result = process.run(graft.launch(host), cwd=work, env=graft.environment())
    assert result.status == 101, result.describe()


def expect_cmake_to_link(work, package):
    (work / "CMakeLists.txt").write_text(PROJECT % (SCENARIOS / "installing/host.c"))
    roots = f"-DCMAKE_FIND_ROOT_PATH={graft.setting('CMAKE_FIND_ROOT_PATH')}"
    universal = f"-DCMAKE_C_FLAGS=-D_UCRT -L{graft.BUILD}/ucrt"  # Debian's MinGW defaults to msvcrt.dll.
    options = [
        universal,
        "--toolchain",
        ROOT / "cmake/win-x64.cmake",
        roots,
        f"-DGraft_DIR={package}/lib/cmake/Graft",
    ]
    for words in ["-S", ".", "-B", "out", "-G", "Ninja", *options], ["--build", "out"]:
        process.run(["cmake", *words], cwd=work, timeout=600).require_success("cmake")
    shutil.copy(package / "bin/graft.dll", work / "out")
    for kind in "shared", "static":
        host = graft.launch(work / f"out/{kind}.exe", scenario("cross/Shapes"))
        result = process.run(host, env=graft.environment())
        assert result.stdout.startswith("win-x64 X64\n"), result.describe()


def test_the_zip_serves_every_toolchain(work):
    package = unpack(work)
    expect_msvc_to_link(work, package)
    expect_cmake_to_link(work, package)

    words = ["-r", "win-x64", "--framework", graft.framework(), "--graft", package, "--no-aot"]
    made = process.run(
        [graft.host_tool(), "publish", *words, "-o", work / "dist", scenario("cross/Shapes")], timeout=600
    )
    made.require_success("graft publish")
    result = process.run(graft.launch(work / "dist/Shapes.exe"), env=wine.environment())
    assert result.stdout.startswith("win-x64 X64\n"), result.describe()
