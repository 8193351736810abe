"""The benchmark runner.

A measurement is a file in bench/measurements. Its docstring states its method and is printed with the
figures. Its function `measure(session)` yields Tables.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .runtimes import Runtime

BENCH = Path(__file__).resolve().parents[1]


@dataclass
class Session:
    runtimes: list[Runtime]
    rounds: int
    only: list[str]  # Names of workloads, in lower case; empty for all.
    skip: list[str]
    small: bool  # Sizes that only show whether a measurement works.
    work: Path  # A scratch folder.
    faults: list[str] = field(default_factory=list)  # Any entry makes the run fail, after the report.


@dataclass(frozen=True)
class Table:
    corner: str
    columns: list[str]
    rows: Mapping[str, Mapping[str, float]]  # A missing cell is printed as a dash.

    def markdown(self) -> str:
        grid = [[self.corner, *self.columns]]
        for label, row in self.rows.items():
            grid.append([label, *(_figure(row[name]) if name in row else "-" for name in self.columns)])
        widths = [max(3, *map(len, column)) for column in zip(*grid)]
        grid.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        lines = (
            [row[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(row[1:], widths[1:]))]
            for row in grid
        )
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _figure(value: float) -> str:
    """About three digits, which is more than the timings can bear."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
