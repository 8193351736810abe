"""The live heap is binary trees of 32-byte nodes with two references each. The
program then allocates three times as much, at least 200 MB, and a tenth of the new trees replace live ones.
It reads the clock after every 8 KB. "Longest" is the longest gap, and "full" is one GC.Collect(). Both are in
milliseconds, and the least of the rounds.
"""

from __future__ import annotations

from collections.abc import Iterator

from harness import Session, Table

from ._footprint import RUNTIMES, least_figures

COLUMNS = [f"{runtime} {figure}" for runtime in RUNTIMES for figure in ("longest", "full")]


def measure(session: Session) -> Iterator[Table]:
    rows = {}
    for megabytes in [10] if session.small else [10, 100, 1000]:
        figures = [
            each for name in RUNTIMES for each in least_figures(session, name, "pauses", str(megabytes))
        ]
        rows[f"{megabytes:,} MB"] = dict(zip(COLUMNS, figures))
    yield Table("Live", COLUMNS, rows)
