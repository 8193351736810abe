"""Generated libraries, each with very many of one thing, at a tenth of the size and in full. `Types` has
ten methods a type. The figures are for the whole process: to load the library, to run all of its code once,
to check it, and to reflect over every member and attribute. Linear growth is at most tenfold.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from devkit import graft, native, process, shapes
from harness import Session, Table

COUNT = 50_000
SHAPES = (
    "Types NestedTypes Instances Methods Overrides InterfaceMethods Fields EnumMembers Statics "
    "Cases Conditions Locals Loops Clauses"
)
ACTIONS = ["Load", "Run", "Run at tier 1", "Check", "Reflect"]


def words_for(action: str, library: Path) -> list[process.Word]:
    if action == "Check":
        return ["check", library]
    options = ["--tier=1"] if action == "Run at tier 1" else []
    return ["run", *options, shapes.driver(), action.split()[0].lower(), library]


def measure(_: Session) -> Iterator[Table]:
    stopwatch = native.compile_c(Path(__file__).parent / "stopwatch.c")
    times: dict[str, dict[str, float]] = {}
    peaks: dict[str, dict[str, float]] = {}
    for shape in SHAPES.split():
        for count in COUNT // 10, COUNT:
            row = f"{count:,} {shape}"
            for action in ACTIONS:
                words = words_for(action, shapes.library(shape, count))
                result = process.run([stopwatch, graft.product(), *words]).require_success(row)
                microseconds, kilobytes = map(int, result.stderr.split()[-2:])
                times.setdefault(row, {})[action] = microseconds / 1000
                peaks.setdefault(row, {})[action] = kilobytes / 1024
    yield Table("Milliseconds", ACTIONS, times)
    yield Table("Peak resident MB", ACTIONS, peaks)
