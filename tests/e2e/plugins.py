"""AssemblyDependencyResolver finds a plug-in's files as it does with .NET's own host."""

import json

from devkit import dotnet, graft, process
from runner import oracle

from ._helpers import scenario

TARGET = ".NETCoreApp,Version=v10.0"
FOR_PLATFORMS = {
    "runtimes/win/lib/net10.0/Specific.dll": {"rid": "win", "assetType": "runtime"},
    "runtimes/unix/lib/net10.0/Specific.dll": {"rid": "unix", "assetType": "runtime"},
    "runtimes/linux/lib/net10.0/Specific.dll": {"rid": "linux", "assetType": "runtime"},
    "runtimes/unix/native/libphysics.so": {"rid": "unix", "assetType": "native"},
    "runtimes/win/native/libwindows.so": {"rid": "win", "assetType": "native"},
}
PACKAGES = {
    "Mod/1.0.0": {"runtime": {"Mod.dll": {}}, "resources": {"sv/Mod.resources.dll": {"locale": "sv"}}},
    "Portable/1.0.0": {"runtime": {f"lib/net10.0/{name}.dll": {} for name in ("Portable", "Lost", "Café")}},
    "Specific/1.0.0": {"runtime": {"lib/net10.0/Specific.dll": {}}, "runtimeTargets": FOR_PLATFORMS},
}
MANIFEST: dict[str, object] = {
    "runtimeTarget": {"name": TARGET},
    "unknown": [1, -2.5e3, None, True, [], {}, 'a "quote"'],
    "targets": {"other": {"Contract/1.0.0": {"runtime": {"Contract.dll": {}}}}, TARGET: PACKAGES},
    "libraries": {name: {"type": "package", "serviceable": False, "sha512": ""} for name in PACKAGES},
}
ANY_CULTURE = {"DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "0"}


def lay_out(work, manifest):
    assemblies = "Mod", "Portable", "Specific", "Contract", "Café", "sv/Mod.resources"
    for name in *FOR_PLATFORMS, *(f"{name}.dll" for name in assemblies), "libbeside.so":
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).touch()
    if manifest:
        (work / "Mod.deps.json").write_text(manifest, encoding="utf-8")
    return work / "Mod.dll"


def compare(plugin):
    program = scenario("plugins/Resolve"), plugin
    expected = process.run([dotnet.host(), *program], env=ANY_CULTURE).require_success("dotnet")
    oracle.expect_same(expected, graft.run("run", *program, env=ANY_CULTURE))
    return expected.stdout


def test_the_manifest_chooses_the_files(work):
    manifest = "\ufeff// One comment\n/* and another */" + json.dumps(MANIFEST, indent=2)
    assert "linux/lib/net10.0/Specific.dll\nContract: \n" in compare(lay_out(work, manifest))


def test_a_comma_after_the_last_item_changes_nothing(work):
    expected = compare(lay_out(work, json.dumps(MANIFEST)))
    plugin = lay_out(work, json.dumps(MANIFEST).replace('"}', '",}').replace('"]', '",]'))
    assert graft.run("run", scenario("plugins/Resolve"), plugin, env=ANY_CULTURE).stdout == expected


def test_text_after_the_manifest_is_ignored(work):
    for rest in " {", "\n}\n", "stray words", "/* unfinished", "/":
        assert "/Specific.dll\nContract: \n" in compare(lay_out(work, json.dumps(MANIFEST) + rest)), rest


def test_without_a_manifest_the_folder_counts(work):
    assert "/Contract.dll\n" in compare(lay_out(work, None))


def test_a_missing_plugin_is_refused(work):
    assert compare(work / "Absent.dll") == "refused, by name: True\n"


def test_a_damaged_manifest_is_refused(work):
    aimless = json.dumps({**MANIFEST, "runtimeTarget": {"name": "none"}})
    for damaged in aimless, json.dumps(MANIFEST)[:200], '{"a": "\\u12', '{"a": "\\', "[" * 100_000:
        result = graft.run("run", scenario("plugins/Resolve"), lay_out(work, damaged))
        assert result.stdout == "refused, by name: True\n", result.describe()
