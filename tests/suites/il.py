"""Each tests/il/NAME.cil holds IL that C# does not produce; Assembler.cs describes the notation."""

from __future__ import annotations

import functools
import shutil
from collections.abc import Iterator
from pathlib import Path

from devkit import Failure, cache, dotnet, process
from runner import TESTS, Case, Selection, modes, oracle

FOLDER = TESTS / "il"


def build(listing: Path, _work: Path, _debug: bool) -> Path:
    support = dotnet.compile_cs(FOLDER / "Support.cs", library=True, strict=True)
    assembler = dotnet.compile_cs(FOLDER / "Assembler.cs", references=[support], strict=True)

    def fill(folder: Path) -> None:
        program = folder / f"{listing.stem}.dll"
        process.run([dotnet.host(), assembler, listing, program]).require_success(listing.name)
        shutil.copy(support, folder)
        dotnet.write_runtime_config(program)
        if invalid := [
            line for line in oracle.on_dotnet(program).stdout.splitlines() if "InvalidProgram" in line
        ]:
            raise Failure(f"{listing.name} is at fault: on .NET, {invalid[0]}")

    return cache.entry(listing.stem, "assembled", [listing, assembler, support], fill) / f"{listing.stem}.dll"


def cases(_: Selection) -> Iterator[Case]:
    for listing in sorted(FOLDER.glob("*.cil")):
        yield from modes.in_every_mode(
            listing.stem, functools.partial(build, listing), sampled=False, debug=False
        )
