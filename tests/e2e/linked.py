"""The static shape: `graft link`, and examples/linked with what iOS and consoles forbid taken away."""

import json
import re
import shutil
import signal
from pathlib import Path

from devkit import ROOT, cache, dotnet, graft, native, process
from devkit.process import Result, Word

from ._helpers import SCENARIOS, copy_app, expect_refusal, scenario


def confined(*command: Word, stdin: Path = Path("/dev/null")) -> Result:
    """With an empty environment. A sanitizer's own runtime could not live with the rest."""
    library = native.compile_c(SCENARIOS / "linked/confine.c", library=True, compiler=graft.c_compiler())
    preload = [] if graft.setting("GRAFT_SANITIZE") else [f"LD_PRELOAD={library}"]
    script = 'input=$1; shift; exec env -i "$@" <"$input"'
    return process.run(["sh", "-c", script, "sh", stdin, *preload, *command])


def play(work: Path, *words: str, update: Path | None = None) -> str:
    alone = shutil.copy(graft.product("examples/linked/linked"), work)
    update = update or graft.product("examples/linked/update/Game.dll")
    return confined(alone, *words, stdin=update).require_success("linked").stdout


def native_share(output: str) -> tuple[int, int]:
    found = re.search(r"host: (\d+) of the (\d+) shipped", output)
    assert found, output
    return int(found[1]), int(found[2])


def test_the_game_runs_natively_from_one_file(work: Path) -> None:
    output = play(work)
    usable, compiled = native_share(output)
    assert output.startswith("game: 20 points in the cellar\n") and usable == compiled > 0, output


def test_an_update_takes_the_linked_builds_place(work: Path) -> None:
    output = play(work, "update")
    usable, compiled = native_share(output)
    assert output.startswith("game: 205 points") and 0 < usable < compiled, output


def test_machine_code_cannot_be_turned_on(_work: Path) -> None:
    result = confined("GRAFT_JIT=1", "GRAFT_TIER=1", graft.product("examples/linked/linked"))
    assert "not compiled to machine code" in result.require_success("linked").stderr, result.describe()


def test_an_update_patches_the_running_game(work: Path) -> None:
    assert re.findall(r"game: (\d+)", play(work, "patch")) == ["20", "225"]


def test_what_is_missing_or_forbidden_is_named(work: Path) -> None:
    output = play(work, "update", update=scenario("linked/Game", library=True))
    said = dict(line.split(": ", 1) for line in output.splitlines() if "shipped" not in line)
    for what, words in {
        "process": "PlatformNotSupportedException: A statically linked app cannot start processes",
        "signal": "PlatformNotSupportedException: A statically linked app cannot handle signals",
        "library": "DllNotFoundException: .*'physics'.*not linked into this program.*--library",
        "function": "EntryPointNotFoundException: .*--function libSystem.Native:SystemNative_GetRLimit",
        "host": "EntryPointNotFoundException: .*'engine_quit'.*graft_function_register",
        "export": "EntryPointNotFoundException: .*--function __Internal:engine_pause",
        "file": "done" if graft.setting("GRAFT_SANITIZE") else "FileNotFoundException",
        "assembly": "FileNotFoundException: .*System.Net.Http.*--keep",
        "recursion": "StackOverflowException",
        "handles": "done",
        "timer": "done",
        "locations": "'' ''",
    }.items():
        assert re.match(words, said[what]), output


def test_the_confinement_has_teeth(work: Path) -> None:
    if graft.setting("GRAFT_SANITIZE"):
        return
    source = work / "forbidden.c"
    source.write_text(
        "#include <signal.h>\n#include <sys/mman.h>\n#include <unistd.h>\n"
        "int main(int count, char **words) { switch (*words[1]) {\n"
        "case 's': signal(SIGINT, SIG_IGN); break;\ncase 'f': fork(); break;\n"
        "case 'x': mmap(0, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); } }\n"
    )
    program = native.compile_c(source, compiler=graft.c_compiler())
    statuses = [confined(program, what).status for what in ("signal", "fork", "x", "nothing")]
    assert statuses == [-signal.SIGSYS] * 3 + [0], statuses


def expect_one_file(program: Path) -> None:
    listing = process.run(["readelf", "--dynamic", program]).require_success("readelf").stdout
    assert "libc.so" in listing and not re.search("libffi|libsodium|libzstd", listing), listing


def test_the_linker_leaves_out_what_starts_programs(_work: Path) -> None:
    listing = process.run(["nm", graft.product("examples/linked/linked")]).require_success("nm").stdout
    symbols = set(re.findall(r" (\w+)(?:@.*)?$", listing, re.MULTILINE))
    assert "SystemNative_Write" in symbols
    unwanted = {"fork", "vfork", "execv", "execve", "posix_spawn", "posix_spawnp", "SystemNative_Socket"}
    assert not symbols & unwanted, symbols & unwanted
    expect_one_file(graft.product("examples/linked/linked"))


def link(work: Path, *words: Word) -> Result:
    app = work / "app/Reader.dll"
    if not app.exists():
        shutil.copytree(scenario("linked/Reader").parent, app.parent)
        config = json.loads(app.with_suffix(".runtimeconfig.json").read_text())
        config["runtimeOptions"].setdefault("configProperties", {})["Difficulty"] = 'very "hard"'
        app.with_suffix(".runtimeconfig.json").write_text(json.dumps(config))
    return graft.run("link", "-o", work / "c", "--files", work / "assets", *words, app)


def test_options_choose_the_functions(work: Path) -> None:
    def table(*words: Word) -> tuple[str, str]:
        warnings = link(work, *words).require_success("graft link").stderr
        return (work / "c/Reader_linked.c").read_text(), warnings

    text, warnings = table()
    assert "physics" not in text and warnings.count("Reader imports from physics") == 1, warnings
    assert table("--omit", "physics") == (text, "")
    text, warnings = table("--library=libphysics.so", "--omit=physics_draw", "--function=audio:play")
    assert re.findall(r'{"(?!lib|System|Difficulty)(\w+)", "(\w+)"', text) == [
        ("physics", "physics_step"),
        ("audio", "play"),
    ]
    assert not warnings and "no assembly imports from fysics" in table("--library", "fysics")[1]
    expect_refusal(link(work, "--function", "play"), "LIBRARY:NAME")
    expect_refusal(link(work, "--function", 'audio:a"b'), "no C function's name")
    expect_refusal(link(work, "--files", work / "app"), "a folder of its own")


def test_the_folder_loses_what_the_app_no_longer_has(work: Path) -> None:
    link(work, "--keep", "System.IO.Pipelines").require_success("graft link")
    kept, own = work / "assets/System.IO.Pipelines.dll", work / "assets/Own.dll"
    shutil.copy(kept, own)
    link(work).require_success("graft link")
    assert own.exists() and not kept.exists()


def test_the_host_reads_every_assembly(work: Path) -> None:
    link(work, "--omit", "physics").require_success("graft link")
    archives = sorted(graft.product("examples/linked/dotnet").glob("*.a"))
    libraries: list[Word] = ["-Wl,--start-group", *archives, "-Wl,--end-group", graft.product("libgraft.a")]
    libraries += [graft.setting("GRAFT_FFI_LIBRARY"), "-lm", "-pthread"]
    if graft.setting("GRAFT_SANITIZE"):
        libraries.append(f"-fsanitize={graft.setting('GRAFT_SANITIZE')}")
    compiler: list[Word] = [
        *graft.c_compiler().split(),
        "-Wall",
        "-Wextra",
        "-Werror",
        "-I",
        ROOT / "include",
    ]
    sources = [SCENARIOS / "linked/reader.c", work / "c/Reader_linked.c"]
    process.run([*compiler, "-o", work / "reader", *sources, *libraries]).require_success("cc")

    bare: list[Word] = [
        "env",
        "-i",
        "ASAN_OPTIONS=detect_leaks=0",
        f"GRAFT_SYSTEM_ROOT={work}",
        work / "reader",
    ]
    output = process.run([*bare, work / "assets"]).require_success("reader").stdout
    assert re.fullmatch(r' +at Reader.Main\(\) in .*Reader.cs:line \d+\nvery "hard"\n', output), output
    expect_refusal(process.run([*bare, work / "app"]), "on_read_file", "System.Private.CoreLib.dll")
    (work / "assets/Reader.dll").write_bytes(b"MZ")
    expect_refusal(process.run([*bare, work / "assets"]), "Reader.dll")


# ---- From an installed package ----

STUDIO = SCENARIOS / "linked/studio"


def put_words(folder: Path, version: str, german: str, name: str = "Words") -> Path:
    """Copies a build of Words.cs there, with a satellite."""
    culture = cache.text_file("Culture.cs", '[assembly: System.Reflection.AssemblyCulture("de")]')
    resources = [cache.text_file("word.txt", german)]
    (folder / "de").mkdir(parents=True, exist_ok=True)
    shutil.copy(
        dotnet.compile_cs(culture, name=f"{name}.resources", library=True, resources=resources), folder / "de"
    )
    words = dotnet.compile_cs(STUDIO / "Words.cs", name=name, library=True, defines=[version])
    shutil.copy(words, folder)
    return words


def succeed(*words: Word) -> Result:
    return process.run(words, env=graft.environment(), timeout=600).require_success(str(words[0]))


def configure_studio(work: Path, **settings: object) -> None:
    """Makes the game in `work`, with these in its runtimeconfig.json, and the build folder for it."""
    words = put_words(work / "the game", "V1", "eins")
    copy_app(
        dotnet.compile_cs(STUDIO / "Reader.cs", references=[words]),
        work / "the game",
        configProperties=settings,
    )
    succeed("cmake", "--install", graft.BUILD, "--prefix", work / "the prefix")
    variables = {
        "CMAKE_PREFIX_PATH": work / "the prefix",
        "CMAKE_C_COMPILER": graft.setting("CMAKE_C_COMPILER"),
        "GAME": work / "the game",
        "DOTNET_ARCHIVES": graft.product("examples/linked/dotnet"),
        "METHODS": ROOT / "examples/linked/framework_methods.txt",
        **{
            name: graft.setting(name)
            for name in ("GRAFT_FFI_LIBRARY", "GRAFT_SODIUM_LIBRARY", "GRAFT_ZSTD_LIBRARY")
        },
    }
    options = [f"-D{name}={value}" for name, value in variables.items()]
    succeed("cmake", "-S", STUDIO, "-B", work / "build [1]", "-G", "Ninja", *options)


def build_studio(work: Path, target: str) -> str:
    result = succeed("cmake", "--build", work / "build [1]", "--target", target)
    return result.stdout + result.stderr


NAMES_CULTURES: dict[str, object] = {"System.Globalization.PredefinedCulturesOnly": False}


def test_a_build_follows_its_inputs_and_the_host_overrides_them(work: Path) -> None:
    configure_studio(work)
    game, later = work / "the game", work / "later"
    assert "de/Words.resources.dll cannot be used" in build_studio(work, "whole")
    assert "Writing" not in build_studio(work, "whole")

    def play_whole() -> Result:
        return confined("WITH_FILES=1", "ASAN_OPTIONS=detect_leaks=0", work / "build [1]/whole", later)

    # None of these is named to graft_link_app.
    settings: dict[str, object] = {**NAMES_CULTURES, "Difficulty": "hard", "PlugIn": "mods/Mod.dll"}
    (game / "Reader.runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"configProperties": settings}})
    )
    put_words(game, "V2", "zwei")
    assert "warning" not in build_studio(work, "whole")
    expect_one_file(work / "build [1]/whole")
    put_words(later / "mods", "V1", "drei", name="Mod")
    assert play_whole().require_success("whole").stdout == "second zwei 3 hard\nfirst drei\n"
    put_words(later, "V1", "eins")
    assert play_whole().require_success("whole").stdout.startswith("first eins ")
    (later / "Words.dll").write_bytes(b"")
    expect_refusal(play_whole(), "BadImageFormatException", "Words.dll")


def test_a_signed_update_may_use_what_was_linked(work: Path) -> None:
    configure_studio(work, **NAMES_CULTURES)
    build_studio(work, "updater")
    updater, bundle = work / "build [1]/updater", work / "build [1]/bundle"
    expect_one_file(updater)
    graft.run("keygen", "-o", work / "studio").require_success("keygen")

    def pack(version: str) -> Result:
        put_words(work / "the game", version, "zwei")
        signing: list[Word] = ["--key", work / "studio.key", "--version", "1", "-o", work / "update"]
        return graft.run("pack", work / "the game/Reader.dll", "--against", bundle, *signing)

    def launch(update: Path) -> str:
        words: list[Word] = [updater, bundle, work / "data", (work / "studio.pub").read_text()]
        return (
            confined("WITH_FILES=1", "ASAN_OPTIONS=detect_leaks=0", *words, stdin=update)
            .require_success("updater")
            .stdout
        )

    expect_refusal(pack("UNLINKED"), "stop from audio", "not linked")
    pack("LINKED").require_success("pack")
    assert launch(work / "update") == "first eins 3 \n"
    assert launch(Path("/dev/null")) == "440 zwei 3 \n"
