"""Running Windows programs under wine, in a prefix of its own in the cache."""

from __future__ import annotations

import functools
import os
import subprocess
import threading
from pathlib import Path

from . import Failure, cache, native
from .process import Environment, Word

COMPILER = "x86_64-w64-mingw32-gcc"

_SETTINGS = {
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "winemenubuilder.exe,winedbg.exe=",
    "WINEARCH": "win64",
    "LC_ALL": "",
    "LANG": "C.UTF-8",
    "DISPLAY": "",
}
# Wine takes its ANSI code page from LC_CTYPE. Hindi has none, and so gets UTF-8, as the tests' output is.
_UNICODE_ONLY = "hi_IN.UTF-8"
WESTERN = {"LC_CTYPE": "C.UTF-8"}  # Code page 1252.
_starting = threading.Lock()


def _loader() -> str:
    """Debian's `wine` is a script, which complains of the missing 32-bit half at each start."""
    return "/usr/lib/wine/wine64" if os.path.exists("/usr/lib/wine/wine64") else "wine"


def _start(prefix: Path, *words: Word) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [_loader(), *words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # Wine would offer to download Mono and Gecko, and write to the desktop's menus.
        env={
            **os.environ,
            **_SETTINGS,
            "WINEPREFIX": str(prefix),
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        },
    )


@functools.cache
def _prefix() -> Path:
    def fill(folder: Path) -> None:
        (folder / "locales").mkdir()
        (folder / "locales" / _UNICODE_ONLY).symlink_to("/usr/lib/locale/C.utf8")
        if _start(folder, "winecfg", "-v", "win10").wait(600):
            raise Failure(f"wine cannot set up {folder}")

    return cache.entry("wine-prefix", 1, [], fill)


@functools.cache
def _keeper() -> subprocess.Popen[bytes]:
    """It lasts as long as this process."""
    keeper = _start(_prefix(), _built("wine_keeper.c"))
    if not keeper.stdout or not keeper.stdout.readline():
        raise Failure("wine does not start")
    return keeper


@functools.cache
def _built(source: str, library: bool = False) -> Path:
    return native.compile_c(Path(__file__).with_name(source), library=library, compiler=COMPILER)


def environment(*folders: Path) -> Environment:
    """The folders are searched for DLLs."""
    with _starting:
        _keeper()
    search = ";".join(map(path, [_built("libc.def", True).parent, *folders]))
    places = {"WINEPREFIX": str(_prefix()), "WINEPATH": search, "LOCALAPPDATA": "C:\\Data"}
    return {**_SETTINGS, **places, "LOCPATH": str(_prefix() / "locales"), "LC_CTYPE": _UNICODE_ONLY}


def path(local: Path) -> str:
    """As a Windows user would write it."""
    return ("Z:" if local.is_absolute() else "") + str(local).replace("/", "\\")


def command(program: Word, *words: Word) -> list[Word]:
    return [_loader(), program, *(path(word) if isinstance(word, Path) else word for word in words)]


def dotnet(framework: Path, program: Path, *words: Word) -> list[Word]:
    """Runs it on .NET for Windows. Not all programs survive that under wine."""
    return command(_built("dotnet_for_wine.c"), framework, program, *words)
