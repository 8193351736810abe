"""Building native modules: the command, its C, and what is refused."""

import json
import re
import shutil
from pathlib import Path

from devkit import ROOT, cache, dotnet, graft, process
from runner import oracle

from ._helpers import expect_refusal, interpreted_methods, many_methods, names_in, scenario

WARNINGS = ["-std=c11", "-Wall", "-Wextra", "-Werror"]


def test_c_is_warning_free_and_has_no_undefined_behaviour(work):
    program = scenario("modules/Awkward")
    checks = ["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    traps = {"gcc": "-fsanitize-undefined-trap-on-error", "clang": "-fsanitize-trap=all"}
    for compiler in filter(shutil.which, traps):
        module = work / f"{compiler}.so"
        env = {"CC": compiler, "CFLAGS": " ".join([*WARNINGS, *checks, traps[compiler]])}
        process.run([graft.product(), "aot", "-o", module, program], env=env).require_success(compiler)
        assert not names_in("Awkward", interpreted_methods(work, program, options=["--aot", module]))


def test_paths_reach_the_compiler_as_they_are(work):
    program = scenario("modules/Lambdas")
    module = "-o a'b\"c $(d); é.so"
    process.run([graft.product(), "aot", "-o", module, program], cwd=work).require_success("graft aot")
    oracle.expect_same(oracle.on_dotnet(program), graft.run("run", "--aot", module, program, cwd=work))


def test_an_edit_recompiles_few_files(work):
    def build(program):
        command = [graft.product(), "aot", "-o", work / "many.so", program]
        result = process.run(command, env={"GRAFT_CACHE_MB": "0"})
        words = result.require_success("graft aot").stdout.split()
        return int(words[words.index("files,") - 1]), int(words[words.index("were") - 1])

    files, compiled = build(many_methods())
    assert files == compiled > 4, (files, compiled)
    assert build(many_methods()) == (files, 0)
    assert build(many_methods(edited="Part7.Step3"))[1] <= 3 < files / 2
    assert len(list((work / "many.so.build").glob("*.o"))) == files


def copy_of_another_build(work: Path, half: int) -> Path:
    """The tool as an edit to a comment in the runtime leaves it: the same but for its identity."""
    stamp = (work / "game.so.build/game_stamp.c").read_text()
    halves = [int(number, 16).to_bytes(8, "little") for number in re.findall(r"0x([0-9a-f]{16})", stamp)]
    tool = Path(shutil.copy(graft.product(), work / f"graft{half}"))
    contents = bytearray(tool.read_bytes())
    contents[contents.index(b"".join(halves)) + 8 * half] ^= 1
    tool.write_bytes(contents)
    return tool


def test_another_build_of_graft_recompiles_only_the_stamp(work: Path) -> None:
    def run(tool: Path, command: str, *words: process.Word) -> process.Result:
        env = {"DOTNET_ROOT": str(dotnet.host().parent)}
        return process.run([tool, command, *words, program], env=env).require_success(command)

    def build(tool: Path) -> set[Path]:
        run(tool, "aot", "--no-aot", "--only", "--profile", work / "list", "-o", module)
        return set((work / "game.so.build").glob("*.o"))

    def is_refused(tool: Path) -> bool:
        return "another version of Graft" in run(tool, "run", "--aot", module).stderr

    program, module = scenario("modules/Lambdas"), work / "game.so"
    methods = (ROOT / "src/aot/framework_methods.txt").read_text().splitlines()
    (work / "list").write_text("\n".join(methods[::200]))
    before = build(graft.product())
    others = [copy_of_another_build(work, half) for half in (0, 1)]
    assert all(map(is_refused, others))
    after = build(others[1])
    (compiled,) = after - before
    assert len(after) > 2 and b"graft_shared_module" in compiled.read_bytes()
    assert is_refused(graft.product()) and not is_refused(others[1])

    abi = re.search(r"set\(GRAFT_MODULE_ABI([^)]*)\)", (ROOT / "cmake/NativeModules.cmake").read_text())
    header = (work / "game.so.build/graft_native.h").read_text()
    assert abi and len(re.findall(r"^#define GRAFT_\w+_H$", header, re.MULTILINE)) == len(abi[1].split())


def test_an_edit_beside_a_hash_seed_is_noticed(work: Path) -> None:
    options = ["--aot", graft.build_module(work, scenario("modules/HashSeed"))]
    edited = scenario("modules/HashSeed", defines=["V2"])
    assert names_in("HashSeed", interpreted_methods(work, edited, options=options)) == ["HashSeed::Mix"]


def test_emitted_c_replaces_only_its_own_files(work):
    (work / "game_notes.c").write_text("")
    for program in many_methods(), scenario("modules/Lambdas"):
        result = graft.run("aot", "--emit-c", work, "--name", "game", program).require_success("graft aot")
    count = int(result.stdout.split()[-2])
    assert len(list(work.glob("game_*.c"))) == count + 1
    assert not list(work.glob("*.o"))


def test_a_profile_adds_what_was_interpreted(work):
    source = 'System.Console.WriteLine(System.Net.WebUtility.HtmlEncode("<b>"));'
    program = dotnet.compile_cs(cache.text_file("Unusual.cs", source))
    before = interpreted_methods(work, program, options=["--aot", graft.build_module(work, program)])
    profile = shutil.copy(work / "stats.json", work / "profile.json")
    module = graft.build_module(work, "--profile", profile, program)
    after = interpreted_methods(work, program, options=["--aot", module])
    assert "System.Net.WebUtility::HtmlEncode" in names_in("System.Private.CoreLib", before)
    assert "System.Net.WebUtility::HtmlEncode" not in names_in("System.Private.CoreLib", after)


def test_short_native_methods_are_inlined_by_the_interpreter(work):
    program = scenario("modules/Foreach")
    (work / "list").write_text("System.Collections.Generic.List`1+Enumerator[_]::MoveNext")
    options = ["--aot", graft.build_module(work, "--only", "--profile", work / "list")]
    assert not [
        entry
        for entry in interpreted_methods(work, program, options=options)
        if "MoveNext" in entry["method"]
    ]
    options += ["--tier-delay=0", "--no-tier-thread"]
    shown = graft.run("run", *options, program, env={"GRAFT_SHOW": "Foreach::Total"}).stderr
    assert "Foreach::Total" in shown and "MoveNext]" not in shown, shown


def test_profiles_as_people_save_them(work):
    def emit(contents):
        (work / "profile").write_bytes(contents)
        return graft.run("aot", "--emit-c", work, "--only", "--profile", work / "profile", program)

    program, name = scenario("modules/Lambdas"), "Lambdas!Lambdas::Main"
    listing = json.dumps({"version": 1, "interpreted": [{"body": name}]})
    for text in f"# Hot\r\n\r\n  {name} \t\r\n", f"// Level one\n{listing}":
        result = emit(text.encode("utf-8-sig")).require_success("graft aot")
        assert ": 1 methods" in result.stdout and not result.stderr, result.describe()
    expect_refusal(emit(name.encode("utf-16")), "profile", "UTF-8")
    expect_refusal(emit(listing.replace("1", "2").encode()), "profile", "later version")


def test_the_framework_module_is_used_unless_it_is_stale_or_unwanted(work):
    def interprets_framework(tool, *options, warning=""):
        stats = work / "stats.json"
        env = {"DOTNET_ROOT": str(dotnet.host().parent)}
        result = process.run([tool, "run", "--stats", stats, *options, scenario("modules/Lambdas")], env=env)
        said = result.require_success("graft run").stderr
        assert warning in said if warning else not said, said
        return "System.Console::WriteLine" in stats.read_text()

    tool = shutil.copy(graft.product(), work)
    assert interprets_framework(tool)
    methods = json.loads((work / "stats.json").read_text())["interpreted"]
    names = [entry["body"] for entry in methods if entry["assembly"] == "System.Console"]
    (work / "list").write_text("\n".join([*names, "No.Such::Method", "System.Int32[::", "\\"]))
    module = graft.build_module(work, "--no-aot", "--only", "--profile", work / "list")
    shutil.copy(module, work / "graft-framework.so")
    assert not interprets_framework(tool)
    assert interprets_framework(tool, "--no-aot")
    (work / "graft-framework.so").write_bytes(from_another_version(module))
    assert interprets_framework(tool, warning="another version of Graft")


MAGIC = b"GrftMod1"
SEAL_SIZE = 32


def with_changed_header(module, offset):
    image = bytearray(module.read_bytes()[:-SEAL_SIZE])
    image[image.index(MAGIC) + offset] ^= 3
    return image


def from_another_version(module):
    return with_changed_header(module, len(MAGIC))


def test_what_does_not_fit_is_passed_over(work):
    def expect_warning(path, reason):
        result = graft.run("run", "--aot", path, program)
        oracle.expect_same(oracle.on_dotnet(program), result)
        for word in "warning", path.name, reason, "graft aot":
            assert word in result.stderr, result.describe()

    program = scenario("modules/Lambdas")
    module = graft.build_module(work, program)
    whole = module.read_bytes()
    half = len(whole) // 2
    for_another_processor = bytearray(whole[:-SEAL_SIZE])
    for_another_processor[18] ^= 0xFF
    cases = {
        "version": (from_another_version(module), "another version of Graft"),
        "machine": (with_changed_header(module, 2 * len(MAGIC)), "another type of machine"),
        "processor": (for_another_processor, "this type of machine"),
        "library": (next(dotnet.framework().glob("libSystem.Native.*")).read_bytes(), "not a native module"),
        "text": (b"<html>404 Not Found</html>", "not a native module"),
        "half": (whole[:half], "cut short"),
        "half_with_no_sections": (
            whole[:40] + bytes(8) + whole[48:60] + bytes(4) + whole[64:4200],
            "cut short",
        ),
        "half_and_zeros": (whole[:half].ljust(len(whole), b"\0"), "cut short"),
        "one_bit": (whole[:half] + bytes([whole[half] ^ 1]) + whole[half + 1 :], "damaged"),
        "empty": (b"", "not a native module"),
    }
    for name, (contents, reason) in cases.items():
        (work / f"{name}.so").write_bytes(contents)
        expect_warning(work / f"{name}.so", reason)
    expect_warning(work / "absent.so", "no native module")

    process.run(["strip", module]).require_success("strip")
    assert not names_in("Lambdas", interpreted_methods(work, program, options=["--aot", module]))


def test_mistakes_in_building_are_explained(work):
    def build(*words, compiler="cc"):
        return process.run([graft.product(), "aot", *words], cwd=work, env={"CC": compiler})

    program = scenario("modules/Lambdas")
    (work / "other.json").write_text("{}")
    expect_refusal(build(program), "-o")
    expect_refusal(build("-o", "m.so", "Absent.dll"), "Absent.dll")
    expect_refusal(build("-o", work, program), "is a folder")
    expect_refusal(build("-o", "m.so", "--profile", "other.json", program), "other.json", "--stats")
    expect_refusal(build("-o", "m.so", program, compiler="no-such-compiler"), "no-such-compiler", "CC")
    expect_refusal(build("-o", "m.so", program, compiler="cc --no-such-option"), "no-such-option")
    assert not (work / "m.so").exists()
