"""A host outside the checkout builds against Graft in each way that the manual gives."""

import json
import shlex
import shutil
import tarfile
import zipfile

from devkit import ROOT, dotnet, graft, native, process

from ._helpers import SCENARIOS, scenario

HOST = SCENARIOS / "installing"


def succeed(*words, **options):
    return process.run(words, timeout=900, **options).require_success(str(words[0]))


def install(work):
    """Moves the tree after installing it, since nothing in it may hold the prefix."""
    succeed("cmake", "--install", graft.BUILD, "--prefix", work / "first")
    return (work / "first").rename(work / "moved here")


def expect_greeting(*command, module_in=None, env=None, cwd=None):
    """With `module_in`, the host must have found the framework's module there, if this build has one."""
    program = scenario("installing/Greeting")
    result = succeed(
        native.no_jit_launcher(), *command, program, env={**graft.environment(), **(env or {})}, cwd=cwd
    )
    assert result.stdout == "Hello, 55\n", result.stdout
    assert not module_in or (module_in / "Graft.Runtime.dll").exists()
    if module_in and graft.setting("GRAFT_FRAMEWORK_MODULE") == "ON":
        assert f"native module {module_in}/graft-framework.so" in result.stderr, result.stderr


def build_with_cmake(work, *options, env=None):
    succeed("cmake", "-S", HOST, "-B", work / "host", "-G", "Unix Makefiles", *options, env=env)
    succeed("cmake", "--build", work / "host", "--parallel", "2", env=env)
    return work / "host"


def test_pkg_config(work):
    libraries = next(install(work).rglob("pkgconfig")).parent
    env = {"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}
    for kind in "shared", "static":
        flags = succeed("pkg-config", f"--{kind}", "--cflags", "--libs", "graft", env=env).stdout
        flags = flags.replace("-lgraft", "-l:libgraft.a") if kind == "static" else flags
        succeed(graft.setting("CMAKE_C_COMPILER"), "-o", work / kind, HOST / "host.c", *shlex.split(flags))
    relative = {"LD_LIBRARY_PATH": str(libraries.relative_to(work))}
    expect_greeting(work / "shared", module_in=libraries / "graft", env=relative, cwd=work)
    expect_greeting(work / "static")


def test_the_update_library_is_installed(work):
    libraries = next(install(work).rglob("pkgconfig")).parent
    env = {"PKG_CONFIG_PATH": str(libraries / "pkgconfig"), "LD_LIBRARY_PATH": str(libraries)}
    source = work / "host.c"
    source.write_text(
        "#include <graft_updates.h>\nint main(void) { return graft_updates_open(0, 0) != 0; }\n"
    )
    for kind in "shared", "static":
        flags = shlex.split(
            succeed("pkg-config", f"--{kind}", "--cflags", "--libs", "graft-updates", env=env).stdout
        )
        archives = {"-lgraft": "-l:libgraft.a", "-lgraft-updates": "-l:libgraft-updates.a"}
        flags = [archives.get(flag, flag) for flag in flags] if kind == "static" else flags
        succeed(graft.setting("CMAKE_C_COMPILER"), "-o", work / kind, source, *flags)
        succeed(work / kind, env=env)


def test_cmake_package(work):
    prefix = install(work)
    compiler = graft.setting("CMAKE_C_COMPILER")
    host = build_with_cmake(work, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_COMPILER={compiler}")
    expect_greeting(host / "shared_host", module_in=next(prefix.rglob("libgraft.a")).parent / "graft")
    expect_greeting(host / "alone/static_host", module_in=host / "alone")


def commit_working_tree(folder):
    listing = succeed("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for words in ["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Graft"]:
        succeed(*git, *words, cwd=folder)


def test_fetch_content(work):
    commit_working_tree(work / "origin")
    clone = work / "clone"
    options = [f"-DGRAFT_URL=file://{work}/origin", f"-DGRAFT_CLONE={clone}", "-DGRAFT_TOOL=OFF"]
    options += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    # With the options and the layout of the checkout's own build, ccache has every object already.
    for name in "CMAKE_C_COMPILER", "CMAKE_C_COMPILER_LAUNCHER", "GRAFT_WERROR":
        options.append(f"-D{name}={graft.setting(name)}")
    host = build_with_cmake(work, *options, env={"CCACHE_BASEDIR": str(clone), "CCACHE_NOHASHDIR": "1"})
    expect_greeting(host / "shared_host")
    expect_greeting(host / "alone/static_host")

    for entry in json.loads((host / "compile_commands.json").read_text()):
        assert not entry["file"].startswith((f"{clone}/tests", f"{clone}/examples")), entry["file"]
        if entry["file"] == str(HOST / "host.c"):
            imposed = [word for word in shlex.split(entry["command"]) if word.startswith("-")]
            assert imposed == [f"-I{clone}/include", "-o", "-c"], entry["command"]
    succeed("cmake", "--install", host, "--prefix", work / "installed")
    assert not (work / "installed").exists()


def test_tarball(work):
    succeed("cpack", "--config", graft.product("CPackConfig.cmake"), "-B", work)
    with tarfile.open(next(work.glob("graft-*.tar.gz"))) as archive:
        archive.extractall(work / "unpacked")
    tool = next(work.glob("unpacked/*/bin/graft"))
    program = scenario("installing/Greeting")
    succeed(tool, "aot", "-o", work / "module.so", program, env=graft.environment())
    expect_greeting(tool, "run", "--aot", work / "module.so")


def test_nuget_package(work):
    succeed(dotnet.host(), "pack", graft.product("package/Graft.Runtime.nuspec"), "--output", work)
    with zipfile.ZipFile(next(work.glob("Graft.Runtime.*.nupkg"))) as package:
        assert (
            package.read("lib/netstandard2.0/Graft.Runtime.dll")
            == graft.product("Graft.Runtime.dll").read_bytes()
        )
