"""Each tests/patches/AREA/NAME.cs patches itself and judges the result, which .NET cannot do for it.

It is built plain, with V2, and with V2 and V3 if it names V3, and so on. The first build runs with the paths
of the others as its arguments. It passes if it prints "ok" or "done" and nothing that starts with "BAD".
tests/patches/Test.cs is compiled into each program that has no class Test of its own. A program that says
"// tier 0: only" is neither promoted nor compiled to C, and "// package: NAME VERSION" adds a NuGet package.
"""

from __future__ import annotations

import functools
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, graft, nuget
from devkit.process import Word
from runner import TESTS, Case, Selection, modes

FOLDER = TESTS / "patches"
MODES = [mode for mode in modes.MODES if mode.name in ("release", "debug", "promoted", "aot", "jit-promoted")]


def builds_of(source: Path, debug: bool) -> list[Path]:
    text = source.read_text()
    sources = [source] if re.search(r"\bclass Test\b", text) else [source, FOLDER / "Test.cs"]
    last = max(map(int, re.findall(r"^#.*\bV(\d)\b", text, re.MULTILINE)), default=2)
    symbols = [f"V{number}" for number in range(2, last + 1)]
    references = [graft.product("Graft.Runtime.dll"), *nuget.libraries_of(source)]
    generators = nuget.generators_of(source)
    return [
        dotnet.compile_cs(
            *sources, debug=debug, references=references, generators=generators, defines=symbols[:count]
        )
        for count in range(last)
    ]


def check(source: Path, mode: modes.Mode, work: Path) -> None:
    builds = builds_of(source, mode.debug)
    words: list[Word] = ["run", *mode.options]
    if mode.native:
        words += ["--aot", graft.build_module(work, builds[0])]
    result = graft.run(*words, *builds, cwd=work, env=mode.env)
    lines = result.stdout.splitlines()
    assert result.status == 0 and lines and lines[-1] in ("ok", "done"), result.describe()
    assert not any(line.startswith("BAD") for line in lines), result.describe()


def cases(_: Selection) -> Iterator[Case]:
    for source in sorted(FOLDER.glob("*/*.cs")):
        text = source.read_text()
        has_native, may_optimize = ("// interpreted: only" not in text, "// tier 0: only" not in text)
        for mode in MODES:
            name = f"{source.parent.name}/{source.stem}@{mode.name}"
            if (has_native or not mode.native) and (may_optimize or mode.name in ("release", "debug")):
                routine = zlib.crc32(name.encode()) % mode.one_in == 0
                yield Case(name, functools.partial(check, source, mode), routine)
