"""Threaded programs under ThreadSanitizer, in a build that has it: `make sanitize-threads`.

It holds back the signals that stop the world, so nothing is collected or patched here.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from devkit import Failure, dotnet, graft
from runner import TESTS, Case, Selection

PROGRAMS = ["threads/*.cs", "runtime/threads_and_pool.cs", "runtime/async_game_loop.cs"]
EAGER = ["--tier-threshold=2", "--tier-delay=0"]
# Statics and GCHandles, which managed code uses by .NET's rules; and profiles, which are estimates.
SHARED_BY_DESIGN = re.compile(r"#\d+ (gc_root_allocate|gc_handle_new|opt_profile_new) ")


def is_the_runtimes(report: str) -> bool:
    """Not if it is about the managed heap, which has no location, or is between two managed accesses."""
    if not report.startswith("ThreadSanitizer: data race"):
        return True
    first, second, *rest = report.split("\n\n")
    location = next((part for part in rest if "Location is" in part), None)
    is_managed = all(re.search(r"#0 handle_|failed to restore", access) for access in (first, second))
    return location is not None and not is_managed and not SHARED_BY_DESIGN.search(location)


def check(source: Path, work: Path) -> None:
    env = {
        "GC_DONT_GC": "1",
        "TSAN_OPTIONS": f"log_path='{work}/log' halt_on_error=0 exitcode=0 history_size=4",
    }
    result = graft.run("run", *EAGER, dotnet.compile_cs(source), env=env, cwd=work, timeout=600)
    assert result.status in (0, 134) and result.stdout, result.describe()
    reports = [report for log in work.glob("log.*") for report in log.read_text().split("WARNING: ")[1:]]
    faults = list(filter(is_the_runtimes, reports))
    if faults:
        raise Failure(f"{len(faults)} reports, of which the first is:\n{faults[0]}")


def cases(_: Selection) -> Iterator[Case]:
    if not graft.is_configured() or "thread" not in graft.setting("GRAFT_SANITIZE"):
        return
    for pattern in PROGRAMS:
        for source in sorted((TESTS / "programs").glob(pattern)):
            yield Case(source.stem, functools.partial(check, source))
