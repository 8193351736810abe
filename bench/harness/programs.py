"""Times a folder of C# programs on each runtime.

Each NAME.cs is built with workloads/Harness.cs, and a NAME.lua beside it is its Lua port. A program is built
for netstandard2.0, which Mono runs too, unless it has the line `// target: net10.0`. A line
`// package: NAME VERSION` adds a NuGet package.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from devkit import Failure, dotnet, nuget, process

from . import BENCH, Session, Table
from .runtimes import Runtime

HARNESS = BENCH / "workloads/Harness.cs"
FOLDERS = (BENCH / "libraries", BENCH / "held_out", BENCH / "workloads", BENCH / "vectors")


@dataclass(frozen=True)
class Program:
    source: Path
    target: str
    assemblies: list[Path]  # Its own, and then its packages'.

    @property
    def name(self) -> str:
        return self.source.stem

    def runs_on(self, runtime: Runtime) -> bool:
        if runtime.runs_lua:
            return self.source.with_suffix(".lua").exists()
        return runtime.program != "mono" or self.target == "netstandard2.0"

    def command(self, runtime: Runtime) -> list[process.Word]:
        return runtime.command(*([self.source.with_suffix(".lua")] if runtime.runs_lua else self.assemblies))

    def sample(self, command: list[process.Word], env: process.Environment) -> tuple[str, float]:
        """One run's checksum and milliseconds."""
        result = process.run(command, timeout=600, env={"LUA_PATH": f"{self.source.parent}/?.lua", **env})
        report = re.fullmatch(rf"{self.name} (\d+) (\d+\.\d+)\n", result.stdout)
        if result.status != 0 or not report or float(report[2]) == 0:
            raise Failure(result.describe())
        return report[1], float(report[2])


def sources_in(*folders: Path) -> dict[str, Path]:
    """By name, in lower case."""
    found = (path for folder in folders for path in sorted(folder.glob("*.cs")) if path != HARNESS)
    return {path.stem.lower(): path for path in found}


def build(source: Path) -> Program:
    target = "net10.0" if "// target: net10.0" in source.read_text() else "netstandard2.0"
    libraries = nuget.libraries_of(source)
    assembly = dotnet.compile_cs(source, HARNESS, target=target, references=libraries)
    return Program(source, target, [assembly, *(assembly.with_name(library.name) for library in libraries)])


def time_program(program: Program, session: Session) -> dict[str, float]:
    """Runtimes take turns within each round, so that a slow spell of the machine falls on all alike."""
    expected, _ = program.sample([dotnet.host(), program.assemblies[0]], {})
    best: dict[str, float] = {}
    runtimes = [runtime for runtime in session.runtimes if program.runs_on(runtime)]
    for _ in range(session.rounds):
        for runtime in list(runtimes):
            try:
                for env in runtime.settings:
                    checksum, elapsed = program.sample(program.command(runtime), env)
                    if checksum != expected:
                        raise Failure(f"the checksum is {checksum}, and {expected} on .NET")
                    best[runtime.name] = min(elapsed, best.get(runtime.name, elapsed))
            except Failure as failure:
                session.faults.append(f"{program.name} on {runtime.name}: {failure}")
                runtimes.remove(runtime)
                best.pop(runtime.name, None)
    return best


def measure(folder: Path, session: Session, left_out_of_means: Collection[str] = ()) -> Iterator[Table]:
    times = {
        source.stem: time_program(build(source), session)
        for key, source in sources_in(folder).items()
        if key not in session.skip and (key in session.only or not session.only)
    }
    if not times:
        return
    names = [
        runtime.name for runtime in session.runtimes if any(runtime.name in row for row in times.values())
    ]
    yield Table("Milliseconds", names, times)

    counted = [row for name, row in times.items() if name not in left_out_of_means]

    def ratios(fast: str, slow: str) -> list[float]:
        return [row[slow] / row[fast] for row in counted if fast in row and slow in row]

    speeds = {
        row: {name: geometric_mean(ratios(row, name)) for name in names if ratios(row, name)} for row in names
    }
    yield Table("Speed", names, speeds)
