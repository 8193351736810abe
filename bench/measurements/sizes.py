"""Sizes on disk. The library is stripped of symbols, and the published folders are as `graft publish` leaves
them for hello world. .NET's runtime is libcoreclr.so and libclrjit.so, and its folder the shared framework.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, graft, process
from harness import Session, Table

HERE = Path(__file__).parent
PUBLISHED: dict[str, list[str]] = {
    "Published": [],
    "Published, --no-aot": ["--no-aot"],
    "Published, --keep all": ["--keep", "all"],
}


def megabytes(*paths: Path) -> dict[str, float]:
    return {"MB": sum(path.stat().st_size for path in paths if path.is_file()) / 2**20}


def measure(session: Session) -> Iterator[Table]:
    stripped = session.work / "libgraft.so"
    process.run(["strip", "-o", stripped, graft.product("libgraft.so")]).require_success("strip")
    rows = {"libgraft.so": megabytes(stripped)}
    rows["The framework's module"] = megabytes(graft.product("graft-framework.so"))
    program, folder = dotnet.compile_cs(HERE / "Hello.cs"), session.work / "published"
    for label, options in PUBLISHED.items():
        command = graft.unconfined("publish", program, "-o", folder, *options)
        process.run(command, env=graft.environment()).require_success("graft publish")
        rows[label] = megabytes(*folder.rglob("*"))
    rows[".NET's runtime"] = megabytes(
        *(dotnet.framework() / name for name in ("libcoreclr.so", "libclrjit.so"))
    )
    rows[".NET's folder"] = megabytes(*dotnet.framework().iterdir())
    yield Table("What", ["MB"], rows)
