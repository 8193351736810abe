"""What can be checked of Android without its NDK, on the libraries of any Linux build."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from devkit import ROOT, graft, process
from runner import TESTS, Case, Selection

FOLDER = TESTS / "android"

# What is in this build, and would not be in one for Android.
NOT_THERE = {
    # Named mutexes take a robust lock only on x64.
    *"pthread_mutex_consistent pthread_mutexattr_setrobust".split(),
    # json-c's own configuration looks for this.
    "getrandom",
}
# The libraries that Graft links, and what the compiler and the headers here call standard things.
NOT_THE_C_LIBRARYS = re.compile(r"graft_|ffi_|ZSTD_|sodium_|crypto_|randombytes_|__|_GLOBAL_OFFSET")


def needed_by(*objects: Path) -> set[str]:
    listing = process.run([graft.setting("CMAKE_NM"), "--undefined-only", *objects]).require_success("nm")
    return set(re.findall(r"^ +U (\w+)", listing.stdout, re.MULTILINE))


def expect_in_api_24(symbols: set[str]) -> None:
    known = set(re.sub(r"#.*", "", (FOLDER / "api_24.txt").read_text()).split())
    assert "pthread_cond_timedwait" in known and not {"pthread_cond_clockwait", "posix_spawn"} & known
    unknown = {name for name in symbols - known - NOT_THERE if not NOT_THE_C_LIBRARYS.match(name)}
    assert not unknown, f"{sorted(unknown)}: do without, or see tests/android/api_24.txt"


def libraries_need_only_api_24(_work: Path) -> None:
    symbols = needed_by(graft.product("libgraft.a"), graft.product("libgraft-updates.a"))
    assert "mmap" in symbols
    expect_in_api_24(symbols)


def its_own_files_compile(work: Path) -> None:
    sources = sorted((ROOT / "src/base/os/android").glob("*.c"))
    options: list[process.Word] = ["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-I", ROOT / "src"]
    process.run(["cc", *options, "-I", FOLDER / "include", "-c", *sources], cwd=work).require_success("cc")
    symbols = needed_by(*work.glob("*.o"))
    assert "__android_log_print" in symbols
    expect_in_api_24({name for name in symbols if not name.startswith("base_")})


def cases(_: Selection) -> Iterator[Case]:
    for check in libraries_need_only_api_24, its_own_files_compile:
        yield Case(check.__name__, check)
