"""Programs from bench/held_out, on NuGet packages that nothing in Graft was trained or tuned on.
They are timed as the libraries are.
"""

from __future__ import annotations

from collections.abc import Iterator

from harness import BENCH, Session, Table, programs


def measure(session: Session) -> Iterator[Table]:
    return programs.measure(BENCH / "held_out", session)
