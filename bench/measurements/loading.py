"""A generated DLL of 2,000 classes with 20 methods each is loaded by Assembly.Load(byte[]), and one method is
called. The figures are the growth in resident memory, in multiples of the DLL's size: then, and after
GetTypes(). The caller's own array is not counted.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from devkit import cache, dotnet
from harness import Session, Table

from ._footprint import RUNTIMES, least_figures

COLUMNS = ["Loaded and called", "With every type"]
METHODS = 20
MOST_TIMES_ITS_SIZE = 1.5


def generate_class(number: int) -> str:
    methods = "".join(
        f'public int Step{i}(int x) {{ if (x < {i}) name = "state {number}.{i}"; '
        f"for (int n = 0; n < x; n++) total += n * {number + i} ^ name.Length; return total; }}\n"
        for i in range(METHODS)
    )
    start = f"public static int Start() => new Class{number}().Step1(3);"
    return f'public class Class{number} {{ int total; string name = ""; {start}\n{methods}}}\n'


def generate(classes: int) -> Path:
    source = cache.text_file(f"Classes{classes}.cs", "".join(map(generate_class, range(classes))))
    return dotnet.compile_cs(source, library=True)


def measure(session: Session) -> Iterator[Table]:
    library = generate(400 if session.small else 2000)
    size = library.stat().st_size
    rows = {}
    for name in RUNTIMES:
        figures = least_figures(session, name, "loading", generate(1), library)
        rows[name] = dict(zip(COLUMNS, (figure / size for figure in figures)))
    if (cost := rows["graft"][COLUMNS[0]]) >= MOST_TIMES_ITS_SIZE:
        session.faults.append(f"loading a DLL costs {cost:.2f} times its size")
    yield Table(f"DLL of {size / 2**20:.1f} MB", COLUMNS, rows)
