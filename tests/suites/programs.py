"""Each tests/programs/**/NAME.cs or NAME.il is a program, run in every mode and compared with .NET.

A NAME.c beside it becomes libNAME.so beside the DLL. A first line `// target: netstandard2.0` compiles it
against that framework, as Unity does.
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
    return dotnet.compile_cs(source, debug=debug, target=target[1] if target else dotnet.TARGETS[0])


def cases(_: Selection) -> Iterator[Case]:
    for source in sorted([*FOLDER.rglob("*.cs"), *FOLDER.rglob("*.il")]):
        name = str(source.relative_to(FOLDER).with_suffix(""))
        library = source.with_suffix(".c")
        builder = functools.partial(build, source)
        yield from modes.in_every_mode(
            name, builder, debug=source.suffix == ".cs", library=library if library.exists() else None
        )
