"""What the scripts, the tests and the benchmarks share."""

import importlib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parents[2]


class Failure(Exception):
    """Something did not build or run as it should. The message is complete without a traceback."""


def plug_ins(folder: Path) -> Iterator[tuple[str, ModuleType]]:
    """Imports each Python file of a folder whose parent is on the module path, in order of name."""
    for path in sorted(folder.glob("[!_]*.py")):
        yield path.stem, importlib.import_module(f"{folder.name}.{path.stem}")
