"""Threaded programs under ThreadSanitizer, in a build that has it: `make sanitize-threads`."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from devkit import Failure, dotnet, graft, process
from runner import TESTS, Case, Selection

PROGRAMS = ["threads/*.cs", "runtime/threads_and_pool.cs", "runtime/async_game_loop.cs"]
EAGER = ["--tier-threshold=2", "--tier-delay=0"]
# Profiles are estimates.
SHARED_BY_DESIGN = re.compile(r"#\d+ opt_profile_new ")


def is_the_runtimes(report: str) -> bool:
    """Not if it is about the managed heap, which has no location, or is between two managed accesses."""
    if not report.startswith("ThreadSanitizer: data race"):
        return True
    first, second, *rest = report.split("\n\n")
    location = next((part for part in rest if "Location is" in part), None)
    is_managed = all(re.search(r"#0 handle_|failed to restore", access) for access in (first, second))
    return location is not None and not is_managed and not SHARED_BY_DESIGN.search(location)


def check(source: Path, work: Path) -> None:
    run_sanitized(work, dotnet.compile_cs(source))


def check_soak(work: Path) -> None:
    source, runtime = TESTS / "scenarios/patch/Soak.cs", graft.product("Graft.Runtime.dll")
    builds = [dotnet.compile_cs(source, references=[runtime], defines=each) for each in ((), ("V2",))]
    run_sanitized(work, builds[0], "10", *builds)


def run_sanitized(work: Path, *words: process.Word) -> None:
    env = {
        "GRAFT_GC_CHURN": "1",
        "TSAN_OPTIONS": f"log_path='{work}/log' halt_on_error=0 exitcode=0 history_size=4",
    }
    result = graft.run("run", *EAGER, *words, env=env, cwd=work, timeout=600)
    assert result.status in (0, 134) and result.stdout, result.describe()
    reports = [report for log in work.glob("log.*") for report in log.read_text().split("WARNING: ")[1:]]
    faults = list(filter(is_the_runtimes, reports))
    if faults:
        raise Failure(f"{len(faults)} reports, of which the first is:\n{faults[0]}")


def cases(_: Selection) -> Iterator[Case]:
    if not graft.is_configured() or "thread" not in graft.setting("GRAFT_SANITIZE"):
        return
    yield Case("allocate_patch_and_unload", check_soak)
    for pattern in PROGRAMS:
        for source in sorted((TESTS / "programs").glob(pattern)):
            yield Case(source.stem, functools.partial(check, source))
