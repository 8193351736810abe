"""Resident MB, where a heap that moves nothing is at its worst. In "sparse", each of twelve levels makes
50 MB of small arrays of a new size, and one in fifty stays: 12 MB in all. In "drifting", 100 MB stay alive
while the size of new arrays goes from 24 bytes to 3 MB, twice over.
"""

from __future__ import annotations

from collections.abc import Iterator

from harness import Session, Table

from ._footprint import RUNTIMES, least_figures

PROGRAMS = ["sparse", "drifting"]


def measure(session: Session) -> Iterator[Table]:
    scale = "1" if session.small else "50"
    rows = {
        name: {program: least_figures(session, name, program, scale)[0] / 2**20 for program in PROGRAMS}
        for name in RUNTIMES
    }
    yield Table("Runtime", PROGRAMS, rows)
