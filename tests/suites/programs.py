"""Each tests/programs/**/NAME.cs or NAME.il is a program, run in every mode and compared with .NET.

A NAME.c beside it becomes libNAME.so beside the DLL. A first line `// target: netstandard2.0` compiles it
against that framework, as Unity does. One that tests/programs/by_system.txt lists is held, on Windows,
against .NET for Windows, and with musl against .NET with musl's math functions.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, ilasm
from runner import TESTS, Case, Selection, modes

FOLDER = TESTS / "programs"


def build(source: Path, _work: Path, debug: bool) -> Path:
    if source.suffix == ".il":
        return ilasm.assemble(source)
    target = re.match(r"// target: (\S+)", source.read_text())
    # On Windows, NAME.dll is the C library.
    name = f"uses_{source.stem}" if source.with_suffix(".c").exists() else None
    return dotnet.compile_cs(
        source, name=name, debug=debug, target=target[1] if target else dotnet.TARGETS[0]
    )


def cases(_: Selection) -> Iterator[Case]:
    by_system = [line.split(":")[0] for line in (FOLDER / "by_system.txt").read_text().splitlines()]
    for source in sorted([*FOLDER.rglob("*.cs"), *FOLDER.rglob("*.il")]):
        name = str(source.relative_to(FOLDER).with_suffix(""))
        library = source.with_suffix(".c")
        builder = functools.partial(build, source)
        yield from modes.in_every_mode(
            name,
            builder,
            debug=source.suffix == ".cs",
            library=library if library.exists() else None,
            by_system=name in by_system,
        )
