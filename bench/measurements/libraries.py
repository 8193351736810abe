"""Programs from bench/libraries, which use NuGet packages and the class library.
Each warms up once and reports its best pass: of three, or of two seconds where a runtime has tiers.
The best of several such runs is kept, and every run's checksum must be .NET's. `dotnet` is the faster of its
defaults and of full optimization at the first call. The second table says how many times as fast the row is
as the column: a geometric mean over the programs that both ran.
"""

from __future__ import annotations

from collections.abc import Iterator

from harness import BENCH, Session, Table, programs


def measure(session: Session) -> Iterator[Table]:
    return programs.measure(BENCH / "libraries", session)
