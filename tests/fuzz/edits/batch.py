"""Compiles, plays and judges many programs, with one process for each step."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from devkit import cache, dotnet, graft, process
from runner import modes

from .judge import OUTCOMES, Judge, Round, parse
from .program import SCENES, UNDO, Program

FOLDER = Path(__file__).parent
TIMEOUT = 3600
# The programs take these in turn. Native code is the slowest to make.
MODES = [
    mode
    for name in ["tier0", "promoted", "profiled"] * 3 + ["aot"]
    for mode in modes.MODES
    if mode.name == name
]


@dataclass
class Tally:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # By kind of edit and outcome.
    faults: list[str] = field(default_factory=list)

    def add(self, other: Tally) -> None:
        self.counts += other.counts
        self.faults += other.faults

    def judge(self, program: Program, patched: list[Round], restarted: list[Round]) -> None:
        judge = Judge(program)
        judge.judge(patched, restarted)
        self.counts.update(judge.outcomes)
        if judge.faults:
            self.faults.append("\n  ".join([f"Seed {program.seed}@{mode_of(program).name}", *judge.faults]))

    def table(self) -> str:
        def row(name: str, cells: Sequence[object]) -> str:
            return f"{name:32}" + "".join(f"{cell:>10}" for cell in cells)

        kinds = sorted({kind for kind, _ in self.counts})
        rows = [row(kind, [self.counts[kind, outcome] for outcome in OUTCOMES]) for kind in kinds]
        totals = [sum(self.counts[kind, outcome] for kind in kinds) for outcome in OUTCOMES]
        return "\n".join([row("", OUTCOMES), *rows, row(f"all {sum(totals)} edits", totals)])

    def shortfalls(self) -> list[str]:
        """To refuse or report everything is never silent, so each kind has a share that must simply work."""
        found = []
        for name, share in {
            kind.name: kind.works for scene in SCENES for kind in [*scene.kinds(), UNDO]
        }.items():
            count, worked = sum(self.counts[name, each] for each in OUTCOMES), self.counts[name, "worked"]
            # The root leaves a small sample some room for bad luck.
            if worked + math.sqrt(count) < count * share / 100:
                found.append(f"{name}: {worked} of {count} worked, which is under {share}%")
        return found


def programs_with(edits: int, seed: int) -> list[Program]:
    programs: list[Program] = []
    while edits > 0:
        programs.append(Program(seed + len(programs)))
        edits -= programs[-1].count_edits()
    return programs


def compile_all(programs: Sequence[Program]) -> Path:
    """A folder with BUILD/NAME.cs and BUILD/NAME.dll."""
    sources = {
        f"{number}/{program.name}.cs": build.source
        for program in programs
        for number, build in enumerate(program.builds)
    }
    roslyn = [dotnet.csc().with_name(f"Microsoft.CodeAnalysis{part}.dll") for part in ("", ".CSharp")]
    wanted = ("System.Runtime", "System.Collections", "System.Linq", "System.Memory")
    references = [path for path in dotnet.reference_assemblies() if path.stem in wanted]

    def fill(folder: Path) -> None:
        for name, source in sources.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(source)
        compiler = dotnet.compile_cs(FOLDER / "Compiler.cs", references=roslyn)
        command = [dotnet.host(), compiler, folder, *references]
        process.run(command, timeout=TIMEOUT, env={"DOTNET_TieredPGO": "0"}).require_success("the programs")

    return cache.entry("edits", (sources, dotnet.sdk()), [FOLDER / "Compiler.cs"], fill)


def patch_all(
    programs: Sequence[Program], mode: modes.Mode, builds: Path, work: Path, faults: list[str]
) -> dict[str, list[Round]]:
    references = [graft.product("Graft.Runtime.dll")]
    player = dotnet.compile_cs(FOLDER / "Patched.cs", FOLDER / "Player.cs", references=references)
    words: list[process.Word] = ["run", *mode.options]
    if mode.native:
        words += ["--aot", graft.build_module(work, *(builds / f"0/{each.name}.dll" for each in programs))]
    played: dict[str, list[Round]] = {}
    names = [program.name for program in programs]
    while names:
        result = graft.run(*words, player, builds, *names, env=mode.env, timeout=TIMEOUT)
        played |= parse(result.stdout)
        names = [name for name in names if name not in played]
        if names or result.status != 0:
            faults.append(f"{names.pop(0) if names else 'The end'}@{mode.name}: {result.describe()}")
    return played


def restart_all(refusals: dict[str, list[bool]], builds: Path) -> dict[str, list[Round]]:
    """`refusals` says which builds of each program to pass over."""
    player = dotnet.compile_cs(FOLDER / "Restarted.cs", FOLDER / "Player.cs")
    result = process.run([dotnet.host(), player, builds], stdin=json.dumps(refusals), timeout=TIMEOUT)
    return parse(result.require_success("the restarted programs").stdout)


def mode_of(program: Program) -> modes.Mode:
    return MODES[program.seed % len(MODES)]


def run(programs: Sequence[Program], work: Path) -> Tally:
    tally, builds = Tally(), compile_all(programs)
    patched: dict[str, list[Round]] = {}
    for mode in modes.MODES:
        if chosen := [program for program in programs if mode_of(program) is mode]:
            patched |= patch_all(chosen, mode, builds, work, tally.faults)
    restarted = restart_all({name: [each.is_refused for each in patched[name]] for name in patched}, builds)
    for program in programs:
        if program.name in patched:
            tally.judge(program, patched[program.name], restarted[program.name])
    if tally.faults:
        tally.faults.append(f"The builds are in {builds}")
    return tally
