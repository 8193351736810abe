"""A program that prints one line, timed from outside the process. Each runtime has its default settings.
The figures are medians of runs that take turns, seven for each round.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from devkit import Failure, dotnet, graft, native, process
from harness import Session, Table

HERE = Path(__file__).parent
RUNS_PER_ROUND = 7
COLUMNS = ["Milliseconds", "Peak resident MB"]


def sample(command: list[process.Word]) -> dict[str, float]:
    result = process.run([native.compile_c(HERE / "stopwatch.c"), *command]).require_success(str(command[0]))
    if result.stdout != "Hello, world\n":
        raise Failure(f"{command[0]} printed {result.stdout!r}")
    microseconds, kilobytes = map(int, result.stderr.split()[-2:])
    return dict(zip(COLUMNS, (microseconds / 1000, kilobytes / 1024)))


def measure(session: Session) -> Iterator[Table]:
    program = dotnet.compile_cs(HERE / "Hello.cs")
    commands: dict[str, list[process.Word]] = {"dotnet": [dotnet.host(), program]}
    for runtime in session.runtimes:
        if runtime.name in ("tiered", "hybrid"):
            commands[runtime.name] = [graft.product(), "run", *runtime.options, program]

    runs: dict[str, list[dict[str, float]]] = {name: [] for name in commands}
    for _ in range(RUNS_PER_ROUND * session.rounds):
        for name, command in commands.items():
            runs[name].append(sample(command))
    rows = {name: {column: median(run[column] for run in runs[name]) for column in COLUMNS} for name in runs}
    yield Table("Runtime", COLUMNS, rows)
