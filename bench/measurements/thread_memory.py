"""The growth in resident memory for each of 500 threads that have started, allocated and gone to sleep."""

from __future__ import annotations

from collections.abc import Iterator

from harness import Session, Table

from ._footprint import RUNTIMES, least_figures

COLUMN = "KB for a thread"


def measure(session: Session) -> Iterator[Table]:
    count = "50" if session.small else "500"
    rows = {name: {COLUMN: least_figures(session, name, "threads", count)[0] / 1024} for name in RUNTIMES}
    yield Table("Runtime", [COLUMN], rows)
