"""`graft aot` and `graft publish` for another target.

Any build checks what it writes and says. A cross build also runs what this machine's tool has made for it.
"""

import json
import shutil

from devkit import ROOT, arm64, dotnet, graft, process, runtime_pack, wine

from ._helpers import SCENARIOS, copy_app, expect_refusal, names_in, scenario

OTHER = "linux-x64" if runtime_pack.THIS_MACHINE == "linux-arm64" else "linux-arm64"
PADDED_SIZES = {"linux-x64": 64, "linux-arm64": 48, "win-x64": 64, "osx-arm64": 48}
ARCHITECTURES = {"linux-x64": "X64", "linux-arm64": "Arm64", "win-x64": "X64"}
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <OutputType>Exe</OutputType>
    <InvariantGlobalization>true</InvariantGlobalization>
    <NuGetAudit>false</NuGetAudit>
    <DisableTransitiveFrameworkReferenceDownloads>true</DisableTransitiveFrameworkReferenceDownloads>
  </PropertyGroup>
  <Import Project="{targets}" />
</Project>
"""


def shapes():
    return scenario("cross/Shapes")


def framework_of(target):
    return runtime_pack.framework(dotnet.framework().name, target)


def tool(*words, env=None):
    """This machine's graft, with no compiler named."""
    settings = {"DOTNET_ROOT": str(dotnet.host().parent), "CC": "", "CFLAGS": "-O0", **(env or {})}
    return process.run([graft.host_tool(), *words], timeout=600, env=settings)


def nuget_cache(work, target, version=None):
    """Lays the runtime pack out as NuGet does, and returns the environment that leads there."""
    package = work / "packages" / f"microsoft.netcore.app.runtime.{target}"
    root = package / (version or dotnet.framework().name)
    for file in framework_of(target).iterdir():
        is_managed = file.suffix == ".dll" and b"BSJB" in file.read_bytes()
        folder = root / "runtimes" / target / ("lib/net10.0" if is_managed else "native")
        folder = root if file.suffix == ".TXT" else folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / file.name).symlink_to(file)
    return {"NUGET_PACKAGES": str(work / "packages")}


def emitted(folder):
    return "".join(file.read_text() for file in sorted(folder.glob("Shapes_*.c")))


def test_sizes_and_constants_are_the_targets(work):
    for target, size in PADDED_SIZES.items():
        words = ["--no-aot", "--emit-c", work / target, shapes()]
        made = tool("aot", "-r", target, "--framework", framework_of(target), *words)
        made.require_success("graft aot")
        assert str(size * 1000 + 777) in emitted(work / target), target
        assert ("r8_of_bits(0x7ff8000000000000U)" in emitted(work / target)) == target.endswith(
            "arm64"
        ), target

    # A class library says whose it is.
    words = ["--no-aot", "--emit-c", work / "implied", shapes()]
    tool("aot", "--framework", framework_of(OTHER), *words).require_success("graft aot")
    assert emitted(work / "implied") == emitted(work / OTHER)

    stamp = process.run(["cc", "-fsyntax-only", work / OTHER / "Shapes_stamp.c"])
    expect_refusal(stamp, f"this C is for {OTHER}", f"-r {runtime_pack.THIS_MACHINE}")


def test_what_is_missing_is_named(work):
    def aot(*words, env=None):
        return tool("aot", "--runtime", OTHER, "-o", work / "m.so", *words, shapes(), env=env)

    expect_refusal(tool("aot", "-r", "win-x86", "-o", work / "m.so", shapes()), "win-x86", "linux-arm64")
    empty = {"NUGET_PACKAGES": str(work / "packages")}
    expect_refusal(aot(env=empty), f"Microsoft.NETCore.App.Runtime.{OTHER}", f"dotnet restore -r {OTHER}")
    expect_refusal(aot("--framework", dotnet.framework()), f"{runtime_pack.THIS_MACHINE}, not of {OTHER}")

    packs = nuget_cache(work, OTHER, "10.0.5")
    later = copy_app(
        shapes(), work / "later", framework={"name": "Microsoft.NETCore.App", "version": "10.0.6"}
    )
    expect_refusal(
        tool("aot", "-r", OTHER, "--emit-c", work / "c", later, env=packs), "10.0.6", "only 10.0.5"
    )

    variable = "CC_" + OTHER.replace("-", "_")
    expect_refusal(aot("--no-aot", env={**packs, "PATH": str(work)}), f"no C compiler for {OTHER}", variable)
    wrong = aot("--no-aot", env={**packs, "CC": "no-such-compiler", variable: "cc"})
    expect_refusal(wrong, f"cc builds for {runtime_pack.THIS_MACHINE}", variable)

    def publish(*words):
        return tool("publish", "-r", OTHER, "-o", work / "dist", *words, shapes(), env=packs)

    expect_refusal(publish(), f"no Graft for {OTHER}", "--graft")
    expect_refusal(
        publish("--graft", graft.host_tool().parent), f"{runtime_pack.THIS_MACHINE}, not for {OTHER}"
    )
    (work / "older").mkdir()
    (work / "older/graft").write_bytes(graft.host_tool().read_bytes().replace(b"Graft/", b"Graft/0"))
    expect_refusal(publish("--graft", work / "older"), "not this version of Graft")
    assert not (work / "dist").exists()


def test_a_compiler_for_another_c_library_is_refused(work):
    musl = runtime_pack.THIS_MACHINE.replace("linux", "linux-musl")
    words = ["--framework", dotnet.framework(), "--no-aot", "-o", work / "m.so", shapes()]
    made = tool("aot", "-r", musl, *words, env={"CC": "cc"})
    expect_refusal(made, f"cc builds for {runtime_pack.THIS_MACHINE}, but the module is for {musl}")


def test_a_module_knows_its_c_library(work):
    """Its system and its processor are this machine's, and so the loader takes it."""
    musl, module = runtime_pack.THIS_MACHINE.replace("linux", "linux-musl"), work / "m.so"
    framework = ["--framework", dotnet.framework()]
    tool("aot", "-r", musl, *framework, "--no-aot", "--emit-c", work, shapes()).require_success("graft aot")
    command = ["cc", "-shared", "-fPIC", "-DGRAFT_SHARED_MODULE", "-o", module, *work.glob("*.c"), "-lm"]
    process.run(command).require_success("cc")

    diff = ["diff", "--json", "--aot", module, shapes(), shapes()]
    expect_refusal(tool(*diff, env={"NUGET_PACKAGES": str(work)}), f"Microsoft.NETCore.App.Runtime.{musl}")
    native = json.loads(tool(*diff, *framework).require_success("graft diff").stdout)["native"]
    assert 0 < native["usable"] == native["compiled"], native

    here = tool("run", "--aot", module, shapes())
    assert here.stdout == expected_output(runtime_pack.THIS_MACHINE), here.describe()
    assert f"another type of machine, {musl}" in here.stderr, here.describe()


def test_a_linked_app_gets_nothing_of_this_environment(work):
    env = {"DOTNET_STARTUP_HOOKS": "/builder/Hook.dll"}
    words = ["--framework", framework_of("osx-arm64"), "-o", work / "c", "--files", work / "files", shapes()]
    tool("link", "-r", "ios-arm64", *words, env=env).require_success("graft link")
    tables = (work / "c/Shapes_linked.c").read_text()
    assert "SystemNative_CreateAutoreleasePool" in tables and "Hook" not in tables


# ---- In a cross build ----


def expected_output(target):
    return f"{target} {ARCHITECTURES[target]}\n{PADDED_SIZES[target]}777 7 42\nthe\n"


def expect_to_run(work, target, launcher):
    env = {"DOTNET_ROOT": "", "XDG_DATA_HOME": str(work / "data")}
    if graft.is_for_windows():
        result = process.run(graft.launch(graft.program(launcher)), env={**wine.environment(), **env})
    else:
        result = process.run([*arm64.emulator(with_libraries=False), launcher], env=env)
    assert (result.stdout, result.stderr) == (expected_output(target), ""), result.describe()


def for_the_build(work):
    """The options and the environment that make this machine's tool build for the one under test."""
    target = graft.setting("GRAFT_RUNTIME_IDENTIFIER")
    return target, ["-r", target, "--graft", graft.BUILD], nuget_cache(work, target)


def a_module_made_here_runs_there(work):
    target, options, packs = for_the_build(work)
    module, stats = work / "shapes.so", work / "stats.json"
    made = tool("aot", *options, "-o", module, shapes(), env=packs).require_success("graft aot")
    assert "warning" not in made.stderr, made.describe()
    result = graft.run("run", "--aot", module, "--stats", stats, shapes())
    assert (result.stdout, result.stderr) == (expected_output(target), ""), result.describe()
    interpreted = names_in("Shapes", json.loads(stats.read_text())["interpreted"])
    assert all("Reveal" in name for name in interpreted), interpreted

    here = tool("run", "--aot", module, shapes())
    assert here.stdout == expected_output(runtime_pack.THIS_MACHINE), here.describe()
    assert f"another type of machine, {target}" in here.stderr, here.describe()

    tool("aot", "-o", module, shapes()).require_success("graft aot")
    there = graft.run("run", "--aot", module, shapes())
    assert there.stdout == expected_output(target), there.describe()
    assert runtime_pack.THIS_MACHINE in there.stderr and f"-r {target}" in there.stderr, there.describe()


def both_tools_write_the_same_c(work):
    """Which shows that nothing of the host's gets in, and that the framework's module is read rightly."""
    target, options, packs = for_the_build(work)
    program = scenario("modules/Lambdas")
    tool("aot", *options, "--emit-c", work / "here", program, env=packs).require_success("graft aot")
    graft.run("aot", "--emit-c", work / "there", program).require_success("graft aot")
    process.run(["diff", "--recursive", work / "here", work / "there"]).require_success("diff")


def a_published_folder_runs_and_takes_an_update(work):
    target, options, packs = for_the_build(work)
    folder, app = work / "dist", copy_app(shapes(), work / "app")
    tool("keygen", "-o", work / "key").require_success("graft keygen")
    made = tool("publish", *options, "--trust", work / "key.pub", "-o", folder, app, env=packs)
    assert (made.status, made.stderr.count("warning")) == (0, 0), made.describe()
    shutil.rmtree(work / "packages")
    assert (folder / "shared/Microsoft.NETCore.App" / dotnet.framework().name).is_dir()

    expect_to_run(work, target, folder / "Shapes")

    source = work / "Shapes.cs"
    source.write_text((SCENARIOS / "cross/Shapes.cs").read_text().replace("=> 42", "=> 43"))
    update = copy_app(dotnet.compile_cs(source), work / "update")
    tool("check", "--against", folder, update).require_success("graft check")
    words = [
        "--key",
        work / "key.key",
        "--version",
        "1",
        "--against",
        folder,
        "-o",
        work / "1.update",
        update,
    ]
    packed = tool("pack", *words).require_success("graft pack")
    assert "native methods stay native" in packed.stdout and not packed.stderr, packed.describe()


def dotnet_publish_passes_its_runtime_identifier(work):
    target, _, _ = for_the_build(work)
    folder = work / "the game"
    folder.mkdir()
    shutil.copy(SCENARIOS / "cross/Shapes.cs", folder)
    (folder / "Shapes.csproj").write_text(PROJECT.format(targets=ROOT / "msbuild/Graft.Build.targets"))

    def publish(*words):
        command = [dotnet.host(), "publish", "--disable-build-servers", "-r", target, "-o", work / "dist"]
        command += [f"-p:GraftDirectory={graft.host_tool().parent}", *words]
        return process.run(command, cwd=folder, timeout=900, env={"CC": "", "CFLAGS": "-O0"})

    refused = publish("--self-contained")
    assert refused.status and f"GRAFT003: There is no Graft for {target}" in refused.stdout, refused
    # The first brings the runtime pack, and the second finds it in NuGet's cache.
    for kind in "--self-contained", "--no-self-contained":
        shutil.rmtree(work / "dist", ignore_errors=True)
        made = publish(kind, f"-p:GraftTargetDirectory={graft.BUILD}").require_success("dotnet publish")
        assert "warning" not in made.stdout, made.describe()
        expect_to_run(work, target, work / "dist/Shapes")


if graft.is_cross_built():
    test_a_module_made_here_runs_there = a_module_made_here_runs_there
    test_both_tools_write_the_same_c = both_tools_write_the_same_c
    test_a_published_folder_runs_and_takes_an_update = a_published_folder_runs_and_takes_an_update
    test_dotnet_publish_passes_its_runtime_identifier = dotnet_publish_passes_its_runtime_identifier
