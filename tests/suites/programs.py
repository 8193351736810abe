"""Each tests/programs/**/NAME.cs is a program, run in every mode and compared with .NET.

A NAME.c beside it becomes libNAME.so beside the DLL. A first line `// target: netstandard2.0` compiles it
against that framework, as Unity does.
"""

from __future__ import annotations

import functools
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from devkit import cache, dotnet, native
from runner import TESTS, Case, Selection, modes

FOLDER = TESTS / "programs"


def build(source: Path, _work: Path, debug: bool) -> Path:
    target = re.match(r"// target: (\S+)", source.read_text())
    program = dotnet.compile_cs(source, debug=debug, target=target[1] if target else dotnet.TARGETS[0])
    if not source.with_suffix(".c").exists():
        return program
    library = native.compile_c(source.with_suffix(".c"), library=True)

    def fill(folder: Path) -> None:
        for path in library, *program.parent.glob(f"{program.stem}.*"):
            shutil.copy(path, folder)

    return cache.entry(program.stem, "with its library", [program, library], fill) / program.name


def cases(_: Selection) -> Iterator[Case]:
    for source in sorted(FOLDER.rglob("*.cs")):
        name = str(source.relative_to(FOLDER).with_suffix(""))
        yield from modes.in_every_mode(name, functools.partial(build, source))
