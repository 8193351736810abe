"""The update channel, from graft keygen to a rollback. tests/unit/channel_*_test.c have the format and the
data folder."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from devkit import ROOT, cache, dotnet, graft, native, process
from devkit.process import Result, Word

from ._helpers import SCENARIOS, expect_refusal, scenario


def build(folder: Path, define: str = "V1", level: str = "level one", plugin: str | None = None) -> Path:
    """As `dotnet build` would leave it."""
    references = [graft.product("Graft.Runtime.dll")]
    references += [scenario("updates/Extra", library=True)] if define == "V2" else []
    program: Path = scenario("updates/Player", references=references, defines=[define])
    shutil.copytree(program.parent, folder)
    shutil.copy(scenario("updates/Plugin", library=True, defines=[plugin or define]), folder)
    (folder / "levels").mkdir()
    (folder / "levels/1.txt").write_text(level)
    return folder / program.name


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Studio:
    """Has a key, and a published app with a player."""

    def __init__(self, work: Path, *options: Word, trusts: bool = True) -> None:
        self.work, self.folder, self.data = work, work / "dist", work / "data"
        self.environment = {**graft.environment(), **graft.data_folder(self.data), "CFLAGS": "-O0"}
        self.tool("keygen", "-o", work / "studio").require_success("keygen")
        app = build(work / "first")
        trust: list[Word] = ["--trust", work / "studio.pub"] if trusts else []
        words: list[Word] = [app, app.with_name("Plugin.dll"), "-o", self.folder, *trust, *options]
        graft.run_compiling("publish", *words, env={"CFLAGS": "-O0"}).require_success("publish")
        shutil.copytree(app.parent / "levels", self.folder / "levels")

    def tool(self, *words: Word) -> Result:
        return graft.run(*words, env=self.environment)

    def try_to_pack(self, version: int, app: Path, *words: Word, key: str = "studio.key") -> Result:
        options: list[Word] = ["--against", self.folder, "--key", self.work / key, "--version", str(version)]
        return self.tool("pack", app, app.parent / "levels", *options, "-o", self.update(version), *words)

    def update(self, version: int) -> Path:
        return self.work / f"{version}.update"

    def pack(self, version: int, define: str, level: str = "level one") -> Path:
        self.try_to_pack(version, build(self.work / str(version), define, level)).require_success("pack")
        return self.update(version)

    def install(self, update: Path) -> Result:
        return self.tool("install", update, self.folder)

    def launch(self, *words: Word) -> Result:
        return process.run(graft.confine(graft.program(self.folder / "Player"), *words), env=self.environment)

    def expect(self, words: list[Word], *lines: str) -> None:
        result = self.launch(*words)
        assert result.stdout.splitlines() == list(lines), f"{result.stdout}{result.describe()}"


def test_an_update_replaces_code_data_and_settings(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    shipped = contents(studio.folder)
    asked: list[Word] = ["edition", "plugin", "level", "setting", "location", "lines", "status"]
    studio.expect(asked, "first", "old plug-in", "level one", "unset", "True", "lines", "0 0 0 False")
    assert not studio.data.exists()

    app = build(work / "second", "V2", "level two")
    settings = json.loads(app.with_suffix(".runtimeconfig.json").read_text())
    settings["runtimeOptions"].setdefault("configProperties", {})["Difficulty"] = "hard"
    app.with_suffix(".runtimeconfig.json").write_text(json.dumps(settings))
    packed = studio.try_to_pack(2, app).require_success("pack")
    assert not packed.stderr, packed.stderr
    for said in (
        "added   Extra.dll",
        "changed levels/1.txt",
        f"{studio.update(2).stat().st_size} bytes",
        "cannot go in live",
    ):
        assert said in packed.stdout, packed.stdout
    assert "Graft.Runtime" not in packed.stdout
    studio.expect(["build"], "True " + packed.stdout.partition("for build ")[2].split()[0])

    lines = studio.launch(studio.update(2), "apply", "edition", "status").stdout.splitlines()
    assert (
        lines[0] == "installed 2" and "takes a restart" in lines[1] and lines[2:] == ["first", "0 0 2 False"]
    ), lines
    studio.expect(asked, "second extra", "new plug-in", "level two", "hard", "True", "lines", "2 2 2 True")
    studio.expect(["status"], "2 2 2 False")
    assert contents(studio.folder) == shipped

    # A player's mod does not make it another build, but a DLL that is replaced does.
    shutil.copy(app.with_name("Extra.dll"), studio.folder / "Mod.dll")
    studio.expect(["edition"], "second extra")
    shutil.copy(app.with_name("Plugin.dll"), studio.folder)
    studio.expect(["edition", "status"], "first", "0 0 0 False")
    expect_refusal(studio.install(studio.update(2)), "another build")
    assert not contents(studio.data)


def test_an_update_hides_no_data_of_a_later_release(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    studio.install(studio.pack(2, "V1", "level two")).require_success("install")
    studio.expect(["level"], "level two")
    (studio.folder / "levels/1.txt").write_text("level six")
    studio.expect(["level", "status"], "level six", "0 0 0 False")
    expect_refusal(studio.install(studio.update(2)), "not those that it was made for")

    # The same for a file that the update added before a release did.
    app = build(work / "third", "V1", "level three")
    (app.parent / "levels/2.txt").write_text("from the update")
    studio.try_to_pack(3, app).require_success("pack")
    studio.install(studio.update(3)).require_success("install")
    studio.expect(["level"], "level three")
    (studio.folder / "levels/2.txt").write_text("from the store")
    studio.expect(["level"], "level six")
    expect_refusal(studio.install(studio.update(3)), "not those that it was made for")


def test_live_patches_and_a_recall(work: Path) -> None:
    studio = Studio(work)
    packed = studio.try_to_pack(2, build(work / "second", "V2", "level two")).require_success("pack").stdout
    usable, _, compiled = next(line for line in packed.splitlines() if "stay native" in line).split()[:3]
    assert 0 < int(usable) < int(compiled) and "It can go in live." in packed, packed
    recall = studio.pack(3, "V1")
    only_data = studio.pack(4, "V1", "level four")

    assert "no version after 0" in studio.launch("apply").stdout
    studio.expect(
        ["edition", studio.update(2), "apply", "edition", "plugin", "status"],
        *(
            "first",
            "installed 2",
            "patched to 2 with level two",
            "second extra",
            "new plug-in",
            "2 0 2 False",
        ),
    )
    # Going in live proved nothing, and neither did exiting with 0 afterwards.
    studio.expect(
        ["status", recall, "apply", "edition", only_data, "apply", "confirm", "status"],
        *("2 2 2 True", "installed 3", "patched to 3 with level one", "first"),
        *("installed 4", "patched to 4 with level four", "True", "4 2 4 False"),
    )
    for _ in range(2):
        studio.expect(["status", "die"], "4 4 4 True")
    studio.expect(["edition", "status"], "second extra", "2 2 2 False")


def test_a_live_update_leaves_no_old_plug_in(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    words: list[Word] = [
        studio.pack(2, "V2"),
        "apply-plugin",
        studio.pack(3, "V1"),
        "apply",
        "edition",
        "status",
    ]
    lines = studio.launch(*words).stdout.splitlines()
    assert lines[:3] == ["installed 2", "patched to 2 with new plug-in", "installed 3"], lines
    assert "several load contexts" in lines[3] and lines[-2:] == ["second extra", "2 0 3 False"], lines


def test_a_plug_ins_copy_is_not_taken_for_the_apps(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    app = build(work / "second", plugin="V2")
    for folder in studio.folder, app.parent:
        (folder / "mods").mkdir()
        shutil.copy(work / "first/Plugin.dll", folder / "mods")
    packed = studio.try_to_pack(1, app, app.parent / "mods").require_success("pack").stdout
    assert "changed Plugin.dll" in packed and "cannot go in live" in packed, packed
    assert "another DLL has the name" in studio.launch(studio.update(1), "apply").stdout
    studio.expect(["plugin"], "new plug-in")


def test_trials(work: Path) -> None:
    studio = Studio(work, "--no-aot", "--trial", "86400")
    studio.install(studio.pack(1, "V2")).require_success("install")
    for _ in range(3):
        studio.expect(["suspend", "status", "die"], "suspended", "1 1 1 True")
    # With no standard streams, what the app prints must not end up in a file that the channel has open.
    player = graft.launch(graft.program(studio.folder / "Player"), "status", "suspend", "die")
    process.run(["sh", "-c", '"$0" "$@" <&- >&- 2>&-', *player], env=studio.environment)
    studio.expect(["status", "exit"], "1 1 1 True")

    studio.install(studio.pack(2, "CRASH")).require_success("install")
    assert studio.launch("edition").status == 134
    studio.expect(["suspend", "resume", "die"], "suspended", "resumed")
    assert "version 2 was rolled back" in studio.launch().stderr
    reason = "System.InvalidOperationException: this build dies at launch"
    studio.expect(
        ["edition", "rollback"], "second extra", f"2: 2 launches ended before it was confirmed: {reason}"
    )
    refusal = "UpdateRefusedException: The update was refused: version 2 failed here, and was rolled back"
    studio.expect([studio.update(2)], refusal)

    (installed,) = studio.data.rglob("Player.dll")
    shutil.copy(work / "2/Player.dll", installed)
    lines = studio.launch("edition", "rollback").stdout.splitlines()
    assert lines[0] == "first" and lines[1].startswith("1: its files were damaged"), lines


def test_time_confirms_and_either_key_signs(work: Path) -> None:
    for name in "spare", "stranger":
        graft.run("keygen", "-o", work / name).require_success("keygen")
    spare = work / "spare.pub"
    spare.write_bytes(b"\xef\xbb\xbf" + spare.read_bytes().replace(b"\n", b"\r\n"))
    studio = Studio(work, "--no-aot", "--trial=1", "--trust", spare)
    app = build(work / "second", "V2")
    assert "does not trust" in studio.try_to_pack(9, app, key="stranger.key").require_success("pack").stderr
    expect_refusal(studio.install(studio.update(9)), "does not trust")
    assert not studio.data.exists()

    assert not studio.try_to_pack(1, app, key="spare.key").require_success("pack").stderr
    studio.install(studio.update(1)).require_success("install")
    studio.expect(["outlast", "die"], "outlasted")
    studio.expect(["status"], "1 1 1 False")

    studio.environment.update(XDG_DATA_HOME="", HOME="", LOCALAPPDATA="")
    result = studio.launch("edition", studio.update(1))
    assert result.stdout.startswith("first\nIOException: there is no folder"), result.stdout


def test_an_app_with_no_key_takes_no_update(work: Path) -> None:
    studio = Studio(work, "--no-aot", trusts=False)
    assert "updates" not in json.loads((studio.folder / "graft-app.json").read_text())
    assert (
        "does not trust" in studio.try_to_pack(1, build(work / "second", "V2")).require_success("pack").stderr
    )
    expect_refusal(studio.install(studio.update(1)), "trusts no key")
    refusal = "UpdateRefusedException: The update was refused: this app trusts no key, so it takes no update"
    studio.expect(
        [studio.update(1), "build", "status", "confirm", "level", "rollback"],
        *(refusal, "False ", "0 0 0 False", "True", "level one", "none"),
    )


def test_keys_are_kept_safe(work: Path) -> None:
    graft.run("keygen", "-o", work / "a").require_success("keygen")
    # Wine shows what a file's owner may do as its group's rights too.
    assert (work / "a.key").stat().st_mode & (0o607 if graft.is_for_windows() else 0o777) == 0o600
    keys = contents(work)
    expect_refusal(graft.run("keygen", "-o", work / "a"), "never overwritten")
    (work / "b.pub").symlink_to(work / "nowhere")
    expect_refusal(graft.run("keygen", "-o", work / "b"), "b.pub")
    assert contents(work) == keys

    app = build(work / "app")
    secret = (work / "a.key").read_text().split()[1]
    for key, said in (
        ("a.key", "must never ship"),
        ("app/levels/1.txt", "not a key"),
        ("none.pub", "none.pub"),
    ):
        result = graft.run("publish", app, "-o", work / "dist", "--no-aot", "--trust", work / key)
        expect_refusal(result, said)
        assert secret not in result.stderr and not (work / "dist").exists()


def test_pack_refuses_what_must_not_ship(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    app = build(work / "second", "V2")
    (work / "aux.txt").touch()
    graft.run("keygen", "-o", work / "spare").require_success("keygen")
    library = native.compile_c(SCENARIOS / "app/platform.c", library=True)
    cases: list[tuple[list[Word], str]] = [
        ([work / "studio.key"], "secret key"),
        ([library], "machine code"),
        ([dotnet.framework() / "System.Net.Ping.dll"], "ReadyToRun"),
        ([work / "aux.txt"], "not a regular file" if graft.is_for_windows() else "device on Windows"),
        ([work / "missing.json"], "missing.json"),
        (["-o", work / "studio.key"], "would overwrite"),
        (["-o", work / "studio.pub"], "is a key"),
        (["-o", work / "spare.key"], "is a key"),
        (["-o", studio.folder / "levels/1.txt"], "a file that shipped"),
        (["--key", work / "studio.pub"], "public key"),
        (["--version", "0"], "from 1 to"),
        (["--against", work / "second/levels"], "has no Player.dll"),
    ]
    for words, said in cases:
        expect_refusal(studio.try_to_pack(1, app, *words), said)
    expect_refusal(studio.try_to_pack(1, build(work / "needy", plugin="NEEDY")), "System.Net.Mail")
    expect_refusal(studio.try_to_pack(1, app.with_name("Plugin.dll")), "name the new Player.dll first")
    assert not studio.update(1).exists()

    # The files that shipped are checked before any is built upon.
    studio.try_to_pack(1, app).require_success("pack")
    (studio.folder / "levels/1.txt").write_text("level eno")
    expect_refusal(studio.install(studio.update(1)), "levels/1.txt")
    assert not studio.data.exists()


def test_pack_warns_of_changed_files_that_are_not_named(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    app = build(work / "second", "V2")
    for folder, source in (studio.folder, work / "first"), (app.parent, app.parent):
        (folder / "mods").mkdir()
        shutil.copy(source / "Plugin.dll", folder / "mods")
        (folder / "mods/prices.csv").write_text(source.name)
        (folder / "mods/same.csv").write_text("same")
    warnings = studio.try_to_pack(1, app).require_success("pack").stderr.splitlines()
    assert len(warnings) == 2 and "mods/Plugin.dll has changed" in warnings[0], warnings
    assert "mods/prices.csv has changed" in warnings[1], warnings


def test_an_assembly_that_was_always_missing_stops_no_update(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    app = build(work / "second", "V2")
    app.with_name("Extra.dll").unlink()
    expect_refusal(studio.try_to_pack(1, app), "needs Extra")

    shutil.copy(app, studio.folder)
    app.write_bytes(app.read_bytes() + b"\0")
    assert "warning: refers to Extra" in studio.try_to_pack(1, app).require_success("pack").stderr
    studio.install(studio.update(1)).require_success("install")
    studio.expect(["status"], "1 1 1 True")


def test_symbols_ship_only_if_they_did(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    app = build(work / "second", "V2")
    assert "changed Player.pdb" in studio.try_to_pack(1, app).require_success("pack").stdout
    (studio.folder / "Player.pdb").unlink()
    studio.install(studio.pack(2, "V1")).require_success("install")
    assert ".pdb" not in studio.try_to_pack(3, app).require_success("pack").stdout
    studio.install(studio.update(3)).require_success("install")
    studio.expect(["edition", "lines"], "second extra", "no lines")


def test_a_package_for_this_platform_comes_with_an_update(work: Path) -> None:
    studio = Studio(work, "--no-aot")
    app = build(work / "second", "V2")
    system = "win" if graft.is_for_windows() else "unix"
    asset = f"runtimes/{system}/lib/net10.0/Extra.dll"
    (app.parent / asset).parent.mkdir(parents=True)
    app.with_name("Extra.dll").rename(app.parent / asset)
    package = {"runtimeTargets": {asset: {"rid": system, "assetType": "runtime"}}}
    deps = {"runtimeTarget": {"name": "net"}, "targets": {"net": {"Extra/1.0.0": package}}}
    app.with_suffix(".deps.json").write_text(json.dumps(deps))
    assert f"added   {asset}" in studio.try_to_pack(1, app).require_success("pack").stdout
    studio.install(studio.update(1)).require_success("install")
    studio.expect(["edition"], "second extra")


def test_satellites_are_updated_and_added(work: Path) -> None:
    def add_satellite(folder: Path, culture: str, version: int) -> None:
        source = f"""[assembly: System.Reflection.AssemblyCulture("{culture}")]
                     [assembly: System.Reflection.AssemblyVersion("{version}.0")]"""
        (folder / culture).mkdir()
        satellite = dotnet.compile_cs(
            cache.text_file("Texts.cs", source), name="Player.resources", library=True
        )
        shutil.copy(satellite, folder / culture)

    studio = Studio(work, "--no-aot")
    add_satellite(studio.folder, "de", 1)
    app = build(work / "second")
    for culture in "de", "fr":
        add_satellite(app.parent, culture, 2)
    assert "cannot go in live" in studio.try_to_pack(1, app).require_success("pack").stdout
    studio.environment["DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY"] = "false"
    studio.expect(["de", studio.update(1)], "1", "installed 1")
    studio.expect(["de", "fr"], "2", "2")


def test_the_demo_updates_a_c_host(work: Path) -> None:
    folder = graft.product("examples/bricks/bricks").parent
    environment = {**graft.environment(), "TMPDIR": str(work)}
    result = process.run([ROOT / "examples/bricks/demo-updates"], cwd=folder, env=environment)
    rest = result.require_success("the demo").stdout
    for said in [
        "cut short",
        "installed version 1, and patched the running game",
        "launched version 1, on trial",
        "launched version 1\nhost: installed version 2",
        *["launched version 2, on trial"] * 2,
        "version 2 was rolled back",
        "System.IndexOutOfRangeException",
        "launched version 1\ngame: after 180 frames",
        "version 2 failed here",
    ]:
        _, found, rest = rest.partition(said)
        assert found, f"{said!r} is missing, or out of order:\n{result.stdout}"
