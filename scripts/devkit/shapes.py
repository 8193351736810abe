"""Libraries that are huge or faulty, from the generator in tests/scenarios/limits."""

from __future__ import annotations

from pathlib import Path

from . import ROOT, cache, dotnet, process

FOLDER = ROOT / "tests/scenarios/limits"


def library(shape: str, count: int) -> Path:
    """`shape` is a method of Large.cs or Faulty.cs."""
    sources = [FOLDER / f"{name}.cs" for name in ("Writer", "Large", "Faulty")]
    writer = dotnet.compile_cs(*sources, strict=True)

    def fill(folder: Path) -> None:
        process.run([dotnet.host(), writer, shape, str(count), folder / "Subject.dll"]).require_success(shape)

    return cache.entry(shape, count, [writer], fill) / "Subject.dll"


def driver() -> Path:
    return dotnet.compile_cs(FOLDER / "Driver.cs", strict=True)
