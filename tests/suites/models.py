"""spin searches every state of the collector's protocol, and must find each fault that is seeded in it."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from devkit import process
from runner import TESTS, Case, Selection

MEGABYTES = 2000
SECONDS = 900
WRONG = "assertion violated"
STUCK = "invalid end state"


@dataclass(frozen=True)
class Search:
    name: str
    model: str
    defines: str = ""
    faults: dict[str, str] = field(default_factory=dict)  # With the error that each must cause.
    routine: bool = False


SEARCHES = [
    Search("cards", "cards", "", {"DIRTY_WHILE_TAKING": WRONG, "RELAXED_HANDSHAKE": WRONG}, routine=True),
    Search(
        "threads",
        "threads",
        "",
        {
            "RELAXED_LEAVING": WRONG,
            "STAY_PARKED": WRONG,
            "SKIP_AFTER_ONE_SCAN": WRONG,
            "NO_SECOND_LOOK": WRONG,
            "NO_WAKING": STUCK,
        },
        routine=True,
    ),
    Search(
        "strays",
        "collector",
        "ACTIONS=1 STRAYS",
        {
            "LATE_CARDS": WRONG,
            "PAINT_BEFORE_REOPENING": WRONG,
            "PUBLISH_WITHOUT_REOPENING": WRONG,
            "NO_AGE": WRONG,
        },
        routine=True,
    ),
    Search("cycle", "collector", "ACTIONS=2 STRAYS", {"ONE_HANDSHAKE": WRONG}),
    Search("two_cycles", "collector", "ACTIONS=1 CYCLES=2 STRAYS"),
    Search(
        "weak",
        "collector",
        "ACTIONS=1 HANDLES=TRACKING",
        {"NO_AWAIT_READERS": WRONG, "READ_WITHOUT_REOPENING": WRONG, "STOP_BEFORE_CLEARING": WRONG},
        routine=True,
    ),
    Search("tracking", "collector", "ACTIONS=2 HANDLES=TRACKING STRAYS", {"DEAD_WITHOUT_CLEARING": WRONG}),
    Search("dependent", "collector", "ACTIONS=2 HANDLES=DEPENDENT STRAYS", {"NO_DEPENDENTS": WRONG}),
]

# One for each routine search, to show that it can fail.
ROUTINE_FAULTS = {"DIRTY_WHILE_TAKING", "RELAXED_LEAVING", "LATE_CARDS", "NO_AWAIT_READERS"}


def report_of(model: str, defines: list[str], work: Path) -> str:
    source = TESTS / "models" / f"{model}.pml"
    process.run(["spin", *(f"-D{name}" for name in defines), "-a", source], cwd=work).require_success("spin")
    # A short search costs less than optimizing it would.
    level = "-O1" if {"ACTIONS=2", "CYCLES=2"} & set(defines) else "-O0"
    compiler = ["cc", level, "-w", "-DSAFETY", "-DNOFAIR", f"-DMEMLIM={MEGABYTES}", "-o", "pan", "pan.c"]
    process.run(compiler, cwd=work).require_success("cc")
    return process.run([work / "pan", "-n", "-b", "-m100000", "-w22"], cwd=work, timeout=SECONDS).stdout


def holds(search: Search, work: Path) -> None:
    report = report_of(search.model, search.defines.split(), work)
    assert "errors: 0" in report and "Search not completed" not in report, report


def fails(search: Search, fault: str, work: Path) -> None:
    report = report_of(search.model, [*search.defines.split(), f"FAULT_{fault}"], work)
    assert re.search(f"^pan:1: {search.faults[fault]}", report, re.MULTILINE), report


def cases(_: Selection) -> Iterator[Case]:
    for search in SEARCHES:
        yield Case(search.name, functools.partial(holds, search), search.routine)
        for fault in search.faults:
            check = functools.partial(fails, search, fault)
            yield Case(f"{search.name}@{fault.lower()}", check, fault in ROUTINE_FAULTS)
