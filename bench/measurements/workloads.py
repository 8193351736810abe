"""Each program in bench/workloads warms up once, then reports the best of three timed passes. The best of
several such runs is kept, and every run's checksum must be .NET's. Some workloads have a Lua port.
The second table says how many times as fast the row is as the column: a geometric mean over the workloads
that both ran.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from devkit import Failure, dotnet, process
from harness import BENCH, Session, Table
from harness.runtimes import Runtime

FOLDER = BENCH / "workloads"
HARNESS = FOLDER / "Harness.cs"
# The rest are built for netstandard2.0, the one framework that Mono can run too.
NEEDS_NET10 = {"GameMaths"}


@dataclass(frozen=True)
class Workload:
    name: str
    assembly: Path
    checksum: str

    def program(self, runtime: Runtime) -> Path:
        return FOLDER / f"{self.name}.lua" if runtime.runs_lua else self.assembly

    def runs_on(self, runtime: Runtime) -> bool:
        return self.program(runtime).exists() and not (runtime.program == "mono" and self.name in NEEDS_NET10)


def sample(name: str, command: list[process.Word], env: process.Environment) -> tuple[str, float]:
    """One run's checksum and milliseconds."""
    result = process.run(command, timeout=600, env={"LUA_PATH": f"{FOLDER}/?.lua", **env})
    report = re.fullmatch(rf"{name} (\d+) (\d+\.\d+)\n", result.stdout)
    if result.status != 0 or not report or float(report[2]) == 0:
        raise Failure(result.describe())
    return report[1], float(report[2])


def chosen_workloads(session: Session) -> Iterator[Workload]:
    sources = {path.stem.lower(): path for path in sorted(FOLDER.glob("*.cs")) if path != HARNESS}
    if unknown := {*session.only, *session.skip} - set(sources):
        raise Failure(f"{', '.join(sorted(unknown))}: choose from {', '.join(sources)}")
    for key in session.only or sources:
        if key not in session.skip:
            source = sources[key]
            target = "net10.0" if source.stem in NEEDS_NET10 else "netstandard2.0"
            assembly = dotnet.compile_cs(source, HARNESS, target=target)
            yield Workload(source.stem, assembly, sample(source.stem, [dotnet.host(), assembly], {})[0])


def time_workload(workload: Workload, session: Session) -> dict[str, float]:
    """Runtimes take turns within each round, so that a slow spell of the machine falls on all alike."""
    commands: dict[str, list[process.Word]] = {}
    best: dict[str, float] = {}
    runtimes = [runtime for runtime in session.runtimes if workload.runs_on(runtime)]
    for _ in range(session.rounds):
        for runtime in list(runtimes):
            try:
                if runtime.name not in commands:
                    commands[runtime.name] = runtime.command(workload.program(runtime), session.work)
                checksum, elapsed = sample(workload.name, commands[runtime.name], runtime.env)
                if checksum != workload.checksum:
                    raise Failure(f"the checksum is {checksum}, and {workload.checksum} on .NET")
                best[runtime.name] = min(elapsed, best.get(runtime.name, elapsed))
            except Failure as failure:
                session.faults.append(f"{workload.name} on {runtime.name}: {failure}")
                runtimes.remove(runtime)
                best.pop(runtime.name, None)
    return best


def measure(session: Session) -> Iterator[Table]:
    names = [runtime.name for runtime in session.runtimes]
    times = {workload.name: time_workload(workload, session) for workload in chosen_workloads(session)}
    yield Table("Milliseconds", names, times)

    def ratios(fast: str, slow: str) -> list[float]:
        return [row[slow] / row[fast] for row in times.values() if fast in row and slow in row]

    speeds = {
        row: {name: geometric_mean(ratios(row, name)) for name in names if ratios(row, name)} for row in names
    }
    yield Table("Speed", names, speeds)
