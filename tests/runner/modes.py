"""The ways to run one program. Whatever the mode, its output and exit status must be .NET's."""

from __future__ import annotations

import functools
import json
import shutil
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from devkit import Failure, cache, graft, native
from devkit.process import Environment, Word

from . import Case, oracle


@dataclass(frozen=True)
class Mode:
    name: str
    options: tuple[str, ...] = ()  # For `graft run`.
    env: Environment = field(default_factory=dict)
    debug: bool = False  # The C# is compiled without optimization.
    native: bool = False  # The program is first compiled with `graft aot`.
    half_native: bool = False  # Or a random half of the methods that it runs is.
    uses_profile: bool = False  # The module is optimized by the counts of a first run.
    one_in: int = 1  # A routine run takes this share of the programs, always the same ones.
    ported_one_in: int | None = None  # The share in a build for another target, if it differs.
    compiler: Environment | None = None  # CC and CFLAGS, as an engine's own build might have them.
    only: tuple[str, ...] = ()  # If any, it is for the programs whose names start so.
    always: tuple[str, ...] = ()  # Programs that no sample leaves out.


STRICT = {"GRAFT_STRICT": "1"}  # IR that fails verification ends the program.
CHECKED = {"GRAFT_GC_CHECK": "1", "GRAFT_GC_STRESS": "2000"}  # So does a store that missed its barrier.
CHURNED = {"GRAFT_GC_CHECK": "1", "GRAFT_GC_CHURN": "1"}
THREADED = ("threads/", "runtime/threads_and_pool", "runtime/async_game_loop")
BOLD = "-O3 -march=native -flto -fstrict-aliasing -ffp-contract=fast -ffinite-loops"

# These were written to provoke C compilers, the compiler to machine code, and the collector.
FOR_C = (
    "hazards/cold_chains",
    "hazards/exact_operations",
    "hazards/hidden_references",
    "hazards/last_references",
    "hazards/racing_locals",
    "hazards/racing_reads",
    "sharing1",
)
FOR_JIT = ("hazards/encoding_limits", "hazards/unused_objects")
FOR_GC = ("hazards/old_objects",)

MODES = [
    Mode("release"),
    Mode("debug", debug=True, one_in=2, ported_one_in=8),
    Mode("tier0", ("--tier=0", "--no-aot"), ported_one_in=8),
    Mode("tier1", ("--tier=1", "--no-aot"), env=STRICT, ported_one_in=4),
    Mode("promoted", ("--tier-threshold=0", "--tier-delay=0", "--no-tier-thread", "--no-aot"), env=STRICT),
    # Its profiles are real, but too short to be right about what comes next.
    Mode(
        "profiled",
        ("--tier-threshold=1", "--tier-delay=0", "--no-tier-thread", "--no-aot"),
        env=STRICT,
        one_in=4,
    ),
    Mode("gc-stress", env={"GRAFT_GC_STRESS": "50"}, one_in=4, always=FOR_GC),
    Mode("aot", native=True, one_in=4, always=FOR_C + FOR_GC),
    Mode("gc-check", ("--tier=1", "--no-aot"), env=CHECKED, one_in=16, always=FOR_GC),
    Mode("gc-churn", env=CHURNED, one_in=16, always=FOR_GC),
    # The check stops the world, after which the collector skips no idle thread.
    Mode("gc-churn-alone", env={"GRAFT_GC_CHURN": "1"}, only=THREADED),
    Mode("gc-check-aot", native=True, env=CHECKED, one_in=32, always=FOR_C + FOR_GC),
    Mode("gc-churn-aot", native=True, env=CHURNED, one_in=32, always=FOR_C + FOR_GC),
    Mode(
        "jit",
        ("--jit", "--tier=1", "--no-aot"),
        env=STRICT,
        one_in=4,
        ported_one_in=1,
        always=FOR_JIT + FOR_GC,
    ),
    Mode(
        "jit-promoted",
        ("--jit", "--tier-threshold=1", "--tier-delay=0", "--no-tier-thread"),
        env=STRICT,
        one_in=8,
    ),
    Mode(
        "jit-baseline",
        ("--jit", "--tier=1"),
        env={**STRICT, "GRAFT_JIT_BASELINE": "1"},
        one_in=32,
        always=FOR_JIT,
    ),
    Mode("gc-check-jit", ("--jit", "--tier=1", "--no-aot"), env=CHECKED, one_in=32, always=FOR_GC),
    Mode(
        "gc-churn-jit",
        ("--jit", "--tier-threshold=1", "--tier-delay=0"),
        env=CHURNED,
        one_in=32,
        always=FOR_GC,
    ),
    Mode("half-aot", native=True, half_native=True, one_in=8, always=FOR_GC),
    Mode("profile-aot", native=True, uses_profile=True, one_in=32, only=("core/", "hazards/")),
    Mode("gcc-O3-aot", native=True, compiler={"CC": "gcc", "CFLAGS": BOLD}, one_in=4, always=FOR_C),
    Mode("clang-O2-aot", native=True, compiler={"CC": "clang", "CFLAGS": "-O2"}, one_in=4, always=FOR_C),
    Mode("clang-O3-aot", native=True, compiler={"CC": "clang", "CFLAGS": BOLD}, one_in=4, always=FOR_C),
]

# Takes the scratch folder and Mode.debug, and returns the program's DLL.
Builder = Callable[[Path, bool], Path]


def in_every_mode(
    name: str,
    build: Builder,
    *,
    sampled: bool = True,
    debug: bool = True,
    dotnet_env: Environment | None = None,
    library: Path | None = None,
    by_system: bool = False,
) -> Iterator[Case]:
    """Unless `sampled`, Mode.one_in never leaves the program out. Unless `debug`, it has no such build.

    `library` is a C file that the program needs beside it, as libNAME.so. With `by_system`, its output is
    another on Windows or with musl.
    """
    for mode in MODES:
        if mode.only and not name.startswith(mode.only):
            continue
        if (debug or not mode.debug) and not (mode.compiler and _is_port()):
            check = functools.partial(_check, build, mode, dotnet_env, library, by_system)
            yield Case(f"{name}@{mode.name}", check, _is_routine(name, mode, sampled))


def _is_port() -> bool:
    return graft.is_cross_built() or graft.is_for_musl()


def _is_routine(name: str, mode: Mode, sampled: bool) -> bool:
    if name in mode.always:
        return True
    one_in = mode.ported_one_in if mode.ported_one_in and _is_port() else mode.one_in
    is_drawn = zlib.crc32(f"{name}@{mode.name}".encode()) % one_in == 0
    return is_drawn and name.startswith("hazards/") if mode.compiler else is_drawn or not sampled


def _with_library(program: Path, source: Path | None, compiler: str) -> Path:
    if not source:
        return program
    library = native.compile_c(source, library=True, compiler=compiler)

    def fill(folder: Path) -> None:
        for path in library, *program.parent.glob(f"{program.stem}.*"):
            shutil.copy(path, folder)

    return cache.entry(program.stem, "with its library", [program, library], fill) / program.name


def _random_half(program: Path, work: Path) -> list[Word]:
    """The options that make `graft aot` compile every other one of the program's own methods."""
    stats, listed = work / "half.json", work / "half.txt"
    graft.run("run", "--tier=0", "--stats", stats, program, cwd=work)
    names = [entry["body"] for entry in json.loads(stats.read_text())["interpreted"]]
    own = (name for name in names if f"{program.stem}!" in name)
    listed.write_text("".join(f"{name}\n" for name in own if zlib.crc32(name.encode()) % 2))
    return ["--only", "--profile", listed]


def _check(
    build: Builder,
    mode: Mode,
    dotnet_env: Environment | None,
    library: Path | None,
    by_system: bool,
    work: Path,
) -> None:
    program = build(work, mode.debug)
    if by_system and graft.is_for_windows():
        expected = oracle.on_dotnet_for_windows(_with_library(program, library, graft.c_compiler()))
    elif by_system and graft.is_for_musl():
        expected = oracle.on_dotnet_with_musls_math(_with_library(program, library, "cc"))
    else:
        expected = oracle.on_dotnet(_with_library(program, library, "cc"), env=dotnet_env)
    program = _with_library(program, library, graft.c_compiler())
    words: list[Word] = ["run", *mode.options]
    if mode.native:
        options = _random_half(program, work) if mode.half_native else []
        if mode.uses_profile:
            options = ["--profile", work / "stats.json"]
            graft.run("run", "--tier=profile", "--stats", options[1], program, cwd=work)
        words += ["--aot", graft.build_module(work, *options, program, env=mode.compiler)]
    words.append(program)
    try:
        oracle.expect_same(expected, graft.run(*words, cwd=work, env=mode.env))
    except Failure as failure:
        settings = [f"{key}={value}" for key, value in mode.env.items()]
        command = " ".join(map(str, [*settings, graft.product(), *words]))
        raise Failure(f"{failure}\nfrom: {command}") from None
