"""The objects that builds share through the user's cache folder."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devkit import cache, dotnet, graft, process

from ._helpers import expect_refusal, interpreted_methods, names_in, scenario

PACKAGE = """public static class Package {
    public static T Twice<T>(System.Func<T> make) { make(); return make(); }
    public static int Answer() => 42;
}"""


def attempt(work: Path, name: str, *words: process.Word, **env: str) -> process.Result:
    settings = {**graft.environment(), "GRAFT_CACHE": str(work / "cache"), "CFLAGS": "-O0", **env}
    inputs = words or ("--only", "--profile", listing(work), scenario("modules/Lambdas"))
    return process.run(graft.unconfined("aot", "-o", work / f"{name}.so", *inputs), env=settings)


def listing(work: Path) -> Path:
    if not (work / "list").exists():
        (work / "list").write_text("Lambdas!Lambdas::Main")
    return work / "list"


def build(work: Path, name: str, *words: process.Word, **env: str) -> tuple[int, int]:
    """How many files the module has, and how many of them were compiled."""
    said = attempt(work, name, *words, **env).require_success("graft aot").stdout
    found = re.search(r"in (\d+) files, of which (\d+)", said)
    assert found, said
    return int(found[1]), int(found[2])


def entries(work: Path) -> list[Path]:
    return sorted((work / "cache/objects-1").iterdir())


def expect_native(work: Path, name: str) -> None:
    options = ["--aot", work / f"{name}.so"]
    methods = interpreted_methods(work, scenario("modules/Lambdas"), options=options)
    assert "Lambdas::Main" not in names_in("Lambdas", methods)


def test_a_package_is_compiled_once_for_two_apps(work: Path) -> None:
    package = dotnet.compile_cs(cache.text_file("Package.cs", PACKAGE), library=True)

    def objects_after(name: str) -> dict[str, Path]:
        source = f"return Package.Twice(() => new {name}(0)).X; record struct {name}(int X);"
        app = dotnet.compile_cs(cache.text_file(f"{name}.cs", source), references=[package])
        build(work, name, app, app.with_name(package.name))
        return {path.name.removeprefix(name): path for path in (work / f"{name}.so.build").glob("*.o")}

    first, second = objects_after("Alpha"), objects_after("Zulu")
    (key,) = (key for key, path in first.items() if b"Package_Answer" in path.read_bytes())
    # An object names its source, so one that was compiled again would name Zulu's.
    assert b"Alpha_" in second[key].read_bytes()


def test_whatever_could_change_an_object_is_noticed(work: Path) -> None:
    header, compiler = work / "extra.h", work / "cc"
    header.write_text("#define EXTRA 1\n")
    compiler.write_text(f'#!/bin/sh\nexec {graft.c_compiler()} "$@"\n')
    compiler.chmod(0o755)
    env = {"CC": str(compiler), "CFLAGS": f"-O0 -I{work} -includeextra.h"}
    files, compiled = build(work, "game", **env)
    assert compiled == files and build(work, "game", **env) == (files, 0)
    header.write_text("#define EXTRA 2\n")
    assert build(work, "game", **env) == (files, files)
    compiler.write_text(compiler.read_text() + "# Another release\n")
    assert build(work, "game", **env) == (files, files)
    # Debug information says where the C is.
    assert build(work, "game", CFLAGS="-O0 -g") == build(work, "other", CFLAGS="-O0 -g") == (files, files)


def test_damaged_entries_are_compiled_again(work: Path) -> None:
    files, _ = build(work, "first")
    cut, flipped, swapped, *_ = entries(work)
    swapped.write_bytes(cut.read_bytes())
    cut.write_bytes(cut.read_bytes()[:100])
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"\xff")
    (work / "elsewhere").mkdir()
    assert build(work, "elsewhere/first") == (files, 3)
    expect_native(work, "elsewhere/first")


def test_a_failed_build_resumes(work: Path) -> None:
    compiler, full = work / "cc", work / "full"
    compiler.write_text(
        f'#!/bin/sh\ncase "$*" in *_stamp.c*) [ -e {full} ] && exit 1;; esac\n'
        f'exec {graft.c_compiler()} "$@"\n'
    )
    compiler.chmod(0o755)
    full.touch()
    expect_refusal(attempt(work, "first", CC=str(compiler)), "stamp", "disk is full")
    full.unlink()
    assert build(work, "second", CC=str(compiler))[1] == 1


def test_what_a_killed_build_left_is_removed(work: Path) -> None:
    compiler = work / "cc"
    compiler.write_text(
        f'#!/bin/sh\n{graft.c_compiler()} "$@" || exit\ncase "$*" in *_stamp.c*) kill -KILL $PPID;; esac\n'
    )
    compiler.chmod(0o755)
    assert attempt(work, "game", CC=str(compiler)).status and list(work.glob("game.so.build/*.tmp"))
    build(work, "game")
    assert {path.suffix for path in work.glob("game.so.build/*")} == {".c", ".h", ".o"}


def test_builds_may_share_the_cache_at_once(work: Path) -> None:
    listing(work)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: build(work, name), "abc"))
    for name in "abc":
        expect_native(work, name)


def test_the_least_recently_used_entries_go(work: Path) -> None:
    build(work, "game")
    used = entries(work)
    for path in used:
        os.utime(path, (1, 1))
    unused, foreign = (work / "cache/objects-1" / name for name in ("f" * 32, "notes.txt"))
    for path in unused, foreign:
        path.write_bytes(bytes(1 << 20))
        os.utime(path, (2, 2))
    build(work, "other", GRAFT_CACHE_MB="1")
    # The first module's stamp was not used again.
    assert len(set(used) - set(entries(work))) == 1 and not unused.exists() and foreign.exists()


def test_a_cache_that_cannot_be_used_costs_only_time(work: Path) -> None:
    (work / "cache").write_text("")
    build(work, "game")
    expect_native(work, "game")
    expect_refusal(attempt(work, "game", GRAFT_CACHE_MB="1G"), "GRAFT_CACHE_MB", "1G")
