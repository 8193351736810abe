"""The command line: run, check and dump, and how the app's folder and the framework are found."""

import json
import os
import shutil
import subprocess
import threading

from devkit import cache, dotnet, graft, native, process
from runner import oracle

from ._helpers import SCENARIOS, expect_refusal, scenario

FRAMEWORK = '"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}'


def library(*defines):
    return scenario("app/Library", library=True, defines=defines)


def install(folder):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(library(), folder)
    app = folder / "App.dll"
    shutil.copy(scenario("app/App", references=[library()]), app)
    dotnet.write_runtime_config(app)
    return app


def place(source, destination):
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


def run_like_dotnet(*words, stdin=""):
    result = graft.run("run", *words, stdin=stdin)
    oracle.expect_same(process.run([dotnet.host(), *words], stdin=stdin), result)
    return result


def output_of(*words):
    return graft.run(*words).require_success("graft").stdout


def test_help_and_version(work):
    overview = output_of("--help")
    for command in "run", "aot", "publish", "check", "dump", "diff", "watch":
        assert f"\n  {command} " in overview
        assert output_of(command, "--help").startswith(f"usage: graft {command} ")
        assert output_of("help", command) == output_of(command, "--help")
    assert output_of("--version").startswith("graft 0.")


def test_mistakes_in_usage(work):
    for words, named in [
        (["fly"], "fly"),
        (["App.dll"], "graft run"),
        (["run"], "usage"),
        (["aot", "--emit-c=", "App.dll"], "--emit-c needs a value"),
        (["run", "--speed", "App.dll"], "--speed"),
        (["run", "--framework"], "--framework"),
        (["check", "A.dll", "B.dll"], "B.dll"),
        (["dump", "--tier=7", "A.dll"], "--tier"),
    ]:
        result = graft.run(*words)
        assert result.status == 2 and named in result.stderr, result.describe()


def test_an_output_never_replaces_an_assembly(work):
    app = install(work)
    before = app.read_bytes()
    for words in ["aot", "-o"], ["run", "--stats"]:
        expect_refusal(graft.run(*words, app, work / "Library.dll"), "overwrite", app.name)
    assert app.read_bytes() == before


def test_unwritable_statistics_are_refused_before_the_run(work):
    app = install(work)
    for path in work, work / "absent/stats.json", app / "stats.json":
        result = graft.run("run", "--stats", path, app, "echo")
        expect_refusal(result, f"cannot write {path}")
        assert result.stdout == ""


def test_a_full_disk_fails_a_report(work):
    app = install(work)
    for words in ["dump", app], ["diff", app, app]:
        command = ["sh", "-c", '"$@" >/dev/full', "sh", *graft.command(*words)]
        expect_refusal(process.run(command, env=graft.environment()), "standard output")


def test_watch_goes_on_without_a_deleted_file(work):
    app = work / "Asker.dll"
    source = "while (System.Console.ReadLine() != null) System.Console.WriteLine(Library.Describe());"
    shutil.copy(dotnet.compile_cs(cache.text_file("Asker.cs", source), references=[library()]), app)
    shutil.copy(library(), work)
    rebuilt, pipe, env = library("UNIX"), subprocess.PIPE, {**os.environ, **graft.environment()}
    command = graft.command("watch", app)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=env) as watcher:
        timer = threading.Timer(120, watcher.kill)
        timer.start()
        try:
            print(file=watcher.stdin, flush=True)
            assert watcher.stdout.readline() == "portable\n"
            app.unlink()
            os.replace(shutil.copy(rebuilt, work / "next"), work / "Library.dll")
            assert watcher.stderr.readline() == "graft watch: patched Library.dll\n"
            assert watcher.communicate("\n")[0] == "for unix\n"
        finally:
            timer.cancel()
            watcher.kill()


def test_arguments_streams_and_status(work):
    app = install(work / "my games" / "игра 世界")
    (work / "link.dll").symlink_to(app)
    for path in app, work / "link.dll":
        result = run_like_dotnet(path, "echo", "--help", "", "two words", "世界", stdin="typed\n")
        assert result.status == 3


def test_exit_from_another_thread(work):
    assert run_like_dotnet(install(work), "exit").status == 7


def test_unhandled_exception(work):
    app = install(work)
    result = graft.run("run", app, "throw")
    assert result.status == 134 and result.stdout == "", result.describe()
    assert result.stderr == process.run([dotnet.host(), app, "throw"]).stderr, result.describe()


def test_endless_recursion(work):
    result = graft.run("run", install(work), "recurse")
    assert result.status == 134 and "App.Recurse" in result.stderr, result.describe()


def test_closed_pipe(work):
    with subprocess.Popen(graft.command("run", install(work), "flood"), stdout=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.wait(timeout=60) == 5


def test_runtime_config_as_people_save_it(work):
    app = install(work)
    text = f"""// Settings
        {{ "runtimeOptions": {{ {FRAMEWORK}, /* ours */
            "configProperties": {{ "Path": "C:\\\\", "Url": "a//b \\u00e9世", "On": true, "Count": 12 }}
        }} }} // The end."""
    config = app.with_suffix(".runtimeconfig.json")
    config.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    result = run_like_dotnet(app, "settings", "Path", "Url", "On", "Count", "Absent")
    assert result.stdout.startswith("C:\\|a//b é世|true|12|\n")


def test_unusable_runtime_config(work):
    app = install(work)
    config = app.with_suffix(".runtimeconfig.json")
    for content, named in [
        (b'{\n"runtimeOptions": {\n"tfm" 10', "line 3"),
        (b"", "JSON"),
        (b"[]", "object"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b'{"runtimeOptions": {%s}}' % FRAMEWORK.replace("10.", "11.").encode(), "11.0.0"),
        (b'{"runtimeOptions": {"frameworks": [{"name": "Some.App", "version": "10.0.0"}]}}', "Some.App"),
    ]:
        config.write_bytes(content)
        expect_refusal(graft.run("run", app, "echo"), config.name, named)


def test_files_for_this_platform(work):
    app = install(work)
    shared_object = native.compile_c(SCENARIOS / "app/platform.c", library=True)
    place(shared_object, work / "runtimes/linux/native/libplatform.so")
    assert output_of("run", app, "platform").startswith("portable 42 True\n")

    assets = {"runtimes/linux/native/libplatform.so": {"rid": "linux", "assetType": "native"}}
    for platform, build in ("win", library("BROKEN")), ("unix", library("UNIX")):
        path = f"runtimes/{platform}/lib/net10.0/Library.dll"
        place(build, work / path)
        assets[path] = {"rid": platform, "assetType": "runtime"}
    packages = {
        "App/1.0.0": {"runtime": {"App.dll": {}}},
        "Library/1.0.0": {"runtime": {"lib/net10.0/Library.dll": {}}, "runtimeTargets": assets},
    }
    dependencies = {
        "runtimeTarget": {"name": "net"},
        "targets": {"net": packages},
        "libraries": {name: {"type": "package", "serviceable": False, "sha512": ""} for name in packages},
    }
    app.with_suffix(".deps.json").write_text(json.dumps(dependencies))
    assert run_like_dotnet(app, "platform").stdout.startswith("for unix 42 True\n")

    app.with_suffix(".deps.json").write_text(json.dumps({**dependencies, "runtimeTarget": {"name": "other"}}))
    expect_refusal(graft.run("run", app, "platform"), "App.deps.json", "runtimeTarget")


def test_finding_the_framework(work):
    app = install(work / "app")
    nowhere = {"DOTNET_ROOT": str(work), "PATH": str(work), "HOME": str(work), "GRAFT_SYSTEM_ROOT": str(work)}
    expect_refusal(graft.run("run", app, "echo", env=nowhere), "Install the .NET 10 runtime")
    (work / "shared/Microsoft.NETCore.App/8.0.1").mkdir(parents=True)
    expect_refusal(graft.run("run", "--framework", work, app, "echo"), str(work), "only 8.0.1")

    for folder in dotnet.framework(), dotnet.host().parent:
        assert graft.run("run", f"--framework={folder}", app, "echo", env=nowhere).status == 3
    (work / "dotnet").symlink_to(dotnet.host())
    assert graft.run("run", app, "echo", env=nowhere).status == 3

    shutil.copy(library(), app.with_name("System.Private.CoreLib.dll"))
    expect_refusal(graft.run("run", app, "echo"), str(app.parent), ".NET 10")


def test_check_finds_what_is_missing(work):
    app = install(work)
    assert "no faults" in output_of("check", app)
    shutil.copy(library("BROKEN"), work)
    result = graft.run("check", app)
    expect_refusal(result, "App::AskLibrary", "Describe")
    assert result.status == 1
    (work / "Library.dll").unlink()
    expect_refusal(graft.run("check", app), "Library")


def test_check_accepts_the_framework(work):
    for name in "System.Linq", "System.Text.Json", "System.Net.Http", "netstandard":
        assert "no faults" in output_of("check", dotnet.framework() / f"{name}.dll")


def test_dump(work):
    app = install(work)
    layout = output_of("dump", app, "Monster")
    assert "size 32 bytes" in layout and "allocation kind: described" in layout
    assert layout in output_of("dump", app)

    code = output_of("dump", app, "App::Recurse")
    assert 0 < code.index("ldarg.0") < code.index("-- IR --") < code.index("-- Register code --")
    assert code == output_of("dump", app, "App.Recurse") == output_of("dump", app, "Recurse")
    assert "-- Optimized IR --" in output_of("dump", app, "Recurse", "--tier=1")
    assert "generic" in output_of("dump", app, "Identity")
    instance = "System.Collections.Generic.List`1[System.Byte]::Add"
    assert "-- Register code --" in output_of("dump", app, instance)
    expect_refusal(graft.run("dump", app, "App::Fly"), "App::Fly")
