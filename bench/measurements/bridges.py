"""A method that adds two ints, called 100,000 times in a loop, within and between the two kinds of code.
Each figure is the best of 2,000 runs that take turns, and includes the loop. The interpreted code is
optimized.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, graft
from harness import Session, Table

COLUMNS = ["Nanoseconds", "Interpreted calls"]
MOST_INTERPRETED_CALLS = 2


def measure(session: Session) -> Iterator[Table]:
    program = dotnet.compile_cs(Path(__file__).with_name("Bridges.cs"))
    listed = session.work / "bridges.txt"
    listed.write_text(
        "".join(f"Bridges!Native::{name}\n" for name in ("Add", "CallNative", "CallInterpreted"))
    )
    module = graft.build_module(session.work, "--only", "--profile", listed, program)
    result = graft.run("run", "--tier=1", "--aot", module, program).require_success("Bridges")
    lines = [line.split(maxsplit=1) for line in result.stdout.splitlines()]

    rows = {}
    for nanoseconds, name in lines:
        calls = float(nanoseconds) / float(lines[0][0])
        rows[name] = dict(zip(COLUMNS, (float(nanoseconds), calls)))
        if calls > MOST_INTERPRETED_CALLS:
            session.faults.append(f"a call from {name} code costs {calls:.1f} interpreted calls")
    yield Table("Call", COLUMNS, rows)
