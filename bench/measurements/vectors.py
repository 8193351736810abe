"""Programs from bench/vectors, written with Vector128 and Vector<T> as packages are.
They are timed as the libraries are.
"""

from __future__ import annotations

from collections.abc import Iterator

from harness import BENCH, Session, Table, programs


def measure(session: Session) -> Iterator[Table]:
    return programs.measure(BENCH / "vectors", session)
