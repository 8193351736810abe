"""Game-like programs from bench/workloads, which guided Graft's tuning. Some have a Lua port.
They are timed as the libraries are. The means leave out Exceptions, where an easy win would flatter them.
"""

from __future__ import annotations

from collections.abc import Iterator

from harness import BENCH, Session, Table, programs


def measure(session: Session) -> Iterator[Table]:
    return programs.measure(BENCH / "workloads", session, left_out_of_means={"Exceptions"})
