"""What .NET does with a program, and how a run on Graft is held against that."""

from __future__ import annotations

import dataclasses
import itertools
import json
import signal
from pathlib import Path

from devkit import Failure, cache, dotnet, graft, process, wine
from devkit.process import Environment, Result, Word

UNHANDLED_EXCEPTION = 134
DIFFERENCES_SHOWN = 5

# Random programs find faults in .NET's optimizer too: one in a few dozen crashes 10.0.12's.
UNOPTIMIZED = {"DOTNET_JITMinOpts": "1"}

MUSL_ARCHIVE = Path("/usr/lib/x86_64-linux-musl/libc.a")
INEXACT_MATH = """sin cos sincos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh
    exp log log2 log10 pow cbrt"""


def on_dotnet(program: Path, *arguments: Word, env: Environment | None = None) -> Result:
    """The cached result of `dotnet PROGRAM`. It may depend on the libraries beside it and on arguments."""

    def fill(folder: Path) -> None:
        scratch = folder / "scratch"
        scratch.mkdir()
        result = process.run([dotnet.host(), program, *arguments], cwd=scratch, env=env)
        if result.status == -signal.SIGABRT and "Unhandled exception." in result.stderr:
            result = dataclasses.replace(result, status=UNHANDLED_EXCEPTION)
        if result.crashed or not result.stdout:
            raise Failure(f"{program.name} must print something and end on .NET: {result.describe()}")
        (folder / "result.json").write_text(json.dumps(dataclasses.asdict(result)))

    inputs = sorted(path for path in program.parent.iterdir() if path.suffix in (".dll", ".pdb", ".so"))
    inputs += [word for word in arguments if isinstance(word, Path) and word.is_file()]
    folder = cache.entry(f"{program.stem}-result", (dotnet.framework(), arguments, env), inputs, fill)
    return Result(**json.loads((folder / "result.json").read_text()))


def on_dotnet_for_windows(program: Path, env: Environment | None = None) -> Result:
    """For a program whose output depends on the system. Wine cannot run all others on .NET."""

    def fill(folder: Path) -> None:
        command = wine.dotnet(graft.framework(), program)
        result = process.run(command, cwd=folder, env={**wine.environment(), **(env or {})})
        (folder / "output").write_text(result.require_success(f"{program.name} on .NET for Windows").stdout)

    inputs = sorted(program.parent.glob("*.dll"))
    folder = cache.entry(f"{program.stem}-windows-result", (graft.framework(), env), inputs, fill)
    return Result(0, (folder / "output").read_text())


def on_dotnet_with_musls_math(program: Path) -> Result:
    """.NET for musl cannot run on Debian. So glibc's does, with the functions that musl rounds otherwise."""
    names = [name + width for name in INEXACT_MATH.split() for width in ("", "f")]

    def fill(folder: Path) -> None:
        (folder / "exports").write_text(f"{{ global: {'; '.join(names)}; local: *; }};")
        options = ["-shared", "-nostdlib", "-Wl,--version-script=exports", *(f"-u{name}" for name in names)]
        process.run(["cc", *options, "-o", "math.so", MUSL_ARCHIVE], cwd=folder).require_success("cc")

    library = cache.entry("musl-math", names, [MUSL_ARCHIVE], fill) / "math.so"
    return on_dotnet(program, env={"LD_PRELOAD": str(library)})


def expect_same(expected: Result, actual: Result) -> None:
    """Fails unless standard output and exit status agree."""
    report = []
    if actual.status != expected.status:
        ending = dataclasses.replace(actual, stdout="").describe()
        report.append(f"expected exit status {expected.status}; {ending}")
    pairs = itertools.zip_longest(expected.stdout.splitlines(True), actual.stdout.splitlines(True))
    differing = ((number, pair) for number, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    for number, (wanted, got) in itertools.islice(differing, DIFFERENCES_SHOWN):
        report += [f"line {number}", f"  expected {_quote(wanted)}", f"       got {_quote(got)}"]
        if wanted is None or got is None:
            break
    if report:
        raise Failure("\n".join(report))


def _quote(line: str | None) -> str:
    return "the end of the output" if line is None else repr(line[:400])
