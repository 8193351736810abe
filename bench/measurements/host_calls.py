"""A function that adds two ints, called two million times in a loop, from a host linked to libgraft.so.
Each figure is the thread's time in the best of 15 runs, and includes the loop.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from devkit import ROOT, dotnet, graft, process
from harness import Session, Table

HERE = Path(__file__).parent
COLUMNS = ["Nanoseconds", "Plain C calls", "Bytes allocated"]
MOST_PLAIN_CALLS = 30


def measure(session: Session) -> Iterator[Table]:
    host = session.work / "crossing"
    link: list[process.Word] = [graft.product("libgraft.so"), f"-Wl,-rpath,{graft.BUILD}"]
    process.run(
        ["cc", "-O2", "-I", ROOT / "include", "-o", host, HERE / "crossing.c", *link]
    ).require_success("cc")
    script = dotnet.compile_cs(HERE / "Crossing.cs", library=True)
    result = process.run([host, script], env={"DOTNET_ROOT": str(dotnet.host().parent)})
    lines = [line.split(maxsplit=2) for line in result.require_success("crossing").stdout.splitlines()]

    rows = {}
    for nanoseconds, allocated, name in lines:
        plain_calls = float(nanoseconds) / float(lines[0][0])
        rows[name] = dict(zip(COLUMNS, (float(nanoseconds), plain_calls, float(allocated))))
        # One object a call would be 16 bytes. The compiler's thread may allocate a little meanwhile.
        if plain_calls >= MOST_PLAIN_CALLS or float(allocated) >= 0.01:
            session.faults.append(f"{name} costs {plain_calls:.0f} plain calls and {allocated} bytes")
    yield Table("Call", COLUMNS, rows)
