"""The test runner. A suite is a file in tests/suites with a function `cases(selection)` that yields Cases."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Case:
    """`run` gets an empty scratch folder and fails by raising. Cases run side by side, on threads."""

    name: str  # The runner puts the suite's name in front.
    run: Callable[[Path], None]
    routine: bool = True  # If not, the case runs only under --full.


@dataclass(frozen=True)
class Selection:
    """What the command line says about generated cases."""

    seed: int
    methods: int
