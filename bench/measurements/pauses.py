"""A game loop, compiled with `graft aot`, runs 4,000 frames of 4 ms. Each makes about 1 MB of objects,
of which a quarter replace live ones, so major collections run. It reads the clock after every kilobyte. A
frame's stall is its longest gap: the table has the longest of all, and the 99.9th percentile. Times are in
milliseconds, and each figure is the least of the rounds. The first row allocates nothing: it is the
machine's own noise.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, graft, process
from harness import Session, Table
from harness.runtimes import RUNTIMES

FIGURES = ["longest", "99.9%", "frame", "peak MB", "majors"]
HEAPS = {
    "No allocation": ("nothing", 1),
    "Entities, 100 MB": ("table", 100),
    "Entities, 1 GB": ("table", 1000),
    "A shuffled array, 1 GB": ("shuffled", 1000),
    "One linked list, 1 GB": ("chain", 1000),
    "Two million handles, 1 GB": ("handles", 1000),
    "300 sleeping threads, 100 MB": ("threads", 100),
}


def least_figures(session: Session, command: list[process.Word]) -> list[float]:
    rounds = []
    for _ in range(session.rounds):
        result = process.run(command, env=graft.environment(), timeout=900).require_success("Frames")
        rounds.append([float(word) for word in result.stdout.split()])
    return [min(figures) for figures in zip(*rounds)]


def measure(session: Session) -> Iterator[Table]:
    program = dotnet.compile_cs(Path(__file__).with_name("Frames.cs"), strict=True)
    commands = {each.name: each.command(program) for each in RUNTIMES if each.name in ("aot", "dotnet")}
    rows = {}
    for title, (shape, megabytes) in list(HEAPS.items())[1:2] if session.small else HEAPS.items():
        words = [shape, "10", "50"] if session.small else [shape, str(megabytes), "4000"]
        for name, runtime in ("Graft", "aot"), (".NET", "dotnet"):
            figures = least_figures(session, [*commands[runtime], *words])
            rows[f"{title}: {name}"] = dict(zip(FIGURES, figures))
    yield Table("Heap", FIGURES, rows)
