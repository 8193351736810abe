"""Finds the cases, runs the chosen ones and reports."""

from __future__ import annotations

import argparse
import dataclasses
import shutil
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from fnmatch import fnmatchcase
from pathlib import Path

from devkit import Failure, graft, plug_ins

from . import TESTS, Case, Selection


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    option = parser.add_argument
    option("filters", nargs="*", metavar="NAME", help="part of a test's name, in which * matches anything")
    option("--skip", action="append", default=[], metavar="NAME", help="leave these out")
    option("--list", action="store_true", help="print the names and run nothing")
    option("--full", action="store_true", help="run every program in every mode, not the routine share")
    option("--keep", action="store_true", help="keep the scratch folders of failed tests")
    option("--seed", type=int, default=1, help="of the first random program (default: %(default)s)")
    option("--methods", type=int, default=300, help="random methods in all (default: %(default)s)")
    option("-j", "--jobs", type=int, default=2, help="tests at a time (default: %(default)s)")
    option("-v", "--verbose", action="store_true", help="also print each pass, with its time")
    return parser.parse_args()


def discover(selection: Selection) -> list[Case]:
    return [
        dataclasses.replace(case, name=f"{suite}/{case.name}")
        for suite, module in plug_ins(TESTS / "suites")
        for case in module.cases(selection)
    ]


def matches(case: Case, patterns: list[str]) -> bool:
    return any(fnmatchcase(case.name, f"*{pattern}*") for pattern in patterns)


def choose(cases: list[Case], args: argparse.Namespace) -> list[Case]:
    for name in args.filters:
        if not any(matches(case, [name]) for case in cases):
            sys.exit(f"no test matches {name!r}: see tests/run --list --full")
    # Whoever names a mode wants all of it.
    with_modes = [name for name in args.filters if "@" in name]
    return [
        case
        for case in cases
        if matches(case, args.filters or [""]) and not matches(case, args.skip)
        if case.routine or args.full or matches(case, with_modes)
    ]


def leave_out_skipped(cases: list[Case]) -> list[Case]:
    """Each line of tests/skipped/RID.txt is "NAME: why it cannot run on that target"."""
    listing = TESTS / "skipped" / f"{graft.runtime_identifier()}.txt"
    for line in listing.read_text().splitlines() if listing.exists() else []:
        if line and not line.startswith("#"):
            name, reason = line.split(": ", 1)
            for case in cases:
                if matches(case, [name]):
                    print(f"skip {case.name}: {reason}")
            cases = [case for case in cases if not matches(case, [name])]
    return cases


def attempt(case: Case, keep: bool) -> tuple[str | None, float]:
    """Returns what went wrong, if anything, and the seconds taken."""
    work = Path(tempfile.mkdtemp(prefix="graft-test-"))
    start = time.monotonic()
    fault = None
    try:
        case.run(work)
    except Failure as failure:
        fault = str(failure)
    except Exception:  # A failed assert or a fault in the test: either way the place matters.
        fault = traceback.format_exc(limit=-4).rstrip()
    if fault is not None and keep:
        fault += f"\nkept {work}"
    else:
        shutil.rmtree(work, ignore_errors=True)
    return fault, time.monotonic() - start


def run_all(cases: list[Case], args: argparse.Namespace) -> int:
    """Returns the number that failed."""
    failed = 0
    pool = ThreadPoolExecutor(args.jobs)
    try:
        names = {pool.submit(attempt, case, args.keep): case.name for case in cases}
        for future in as_completed(names):
            fault, seconds = future.result()
            if fault is not None:
                failed += 1
                print(f"FAIL {names[future]}: " + fault.replace("\n", "\n    "), flush=True)
            elif args.verbose:
                print(f"ok   {names[future]} ({seconds:.1f} s)", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return failed


def main(description: str | None) -> int:
    args = parse_arguments(description)
    cases = choose(discover(Selection(args.seed, args.methods)), args)
    if args.list:
        for case in cases:
            print(case.name)
        return 0
    chosen = leave_out_skipped(cases)
    failed = run_all(chosen, args)
    skipped = f", {len(cases) - len(chosen)} skipped" if len(chosen) < len(cases) else ""
    print(f"{len(chosen) - failed} passed, {failed} failed{skipped}")
    return 1 if failed else 0
