"""The DLL of about 1 MB that the patch measurement uses is published, and one line of it changes, so that the
tokens after it move. The update has the DLL and its PDB. The app prints one line, so its launch is as short
as can be. "Unchecked" is the same app, published with no key and with its files replaced by hand. Times are
medians of launches that take turns, twenty-one for each round.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from devkit import Failure, cache, dotnet, graft, native, process
from harness import Session, Table
from measurements import patch

HERE = Path(__file__).parent
RUNS_PER_ROUND = 21
LARGEST_UPDATE = 20_000
LARGEST_SHARE = 1 / 5
COLUMNS = ["Update, KB", "Launch unchecked, ms", "Launch checked, ms", "Added, %"]


def build(folder: Path, app: Path, library: Path) -> Path:
    shutil.copytree(app.parent, folder)
    for suffix in ".dll", ".pdb":
        shutil.copy(library.with_suffix(suffix), folder)
    return folder / app.name


def launch(folder: Path, environment: process.Environment) -> float:
    result = process.run([native.compile_c(HERE / "stopwatch.c"), folder / "Launch"], env=environment)
    if result.require_success("the app").stdout != "1\n":
        raise Failure(f"{folder} does not run the new build: it printed {result.stdout!r}")
    return int(result.stderr.split()[-2]) / 1000


def measure(session: Session) -> Iterator[Table]:
    work = session.work / "updates"
    work.mkdir()
    environment = {**graft.environment(), "XDG_DATA_HOME": str(work / "data")}

    def tool(*words: process.Word) -> None:
        process.run(graft.unconfined(*words), env=environment, cwd=work, timeout=1800).require_success(
            str(words[0])
        )

    before, after = patch.build("0"), patch.build('int.Parse("1")')
    app = dotnet.compile_cs(
        cache.text_file("Launch.cs", "System.Console.WriteLine(Edited.Build());"), references=[before]
    )
    first, second = build(work / "first", app, before), build(work / "second", app, after)

    # Native code for a method of the app's own would save nothing here, and takes minutes to compile.
    (work / "none.txt").touch()
    tool("aot", "-o", "module.so", "--only", "--profile", "none.txt", first)
    tool("keygen", "-o", "studio")
    tool("publish", first, "-o", "checked", "--aot", "module.so", "--trust", "studio.pub")
    tool("publish", first, "-o", "unchecked", "--aot", "module.so")
    for path in after, after.with_suffix(".pdb"):
        shutil.copy(path, work / "unchecked")
    tool("pack", second, "--against", "checked", "--key", "studio.key", "--version", "1", "-o", "update")
    tool("install", "update", "checked")

    times: dict[str, list[float]] = {"unchecked": [], "checked": []}
    for _ in range(RUNS_PER_ROUND * session.rounds):
        for name, samples in times.items():
            samples.append(launch(work / name, environment))
    unchecked, checked = (median(samples) for samples in times.values())
    size, share = (work / "update").stat().st_size, checked / unchecked - 1
    if size >= LARGEST_UPDATE:
        session.faults.append(f"a one-line change makes an update of {size} bytes")
    if share >= LARGEST_SHARE and not session.small:
        session.faults.append(f"checking an update adds {share:.0%} to a launch")
    row = dict(zip(COLUMNS, (size / 1000, unchecked, checked, 100 * share)))
    yield Table("Change", COLUMNS, {f"One line of {before.stat().st_size // 1024:,} KB": row})
