"""Each function `test_NAME(work)` in tests/e2e/*.py is a test; `work` is an empty scratch folder.

A file that sets APPLIES to False has no tests for this build.
"""

from __future__ import annotations

from collections.abc import Iterator

from devkit import plug_ins
from runner import TESTS, Case, Selection


def cases(_: Selection) -> Iterator[Case]:
    for topic, module in plug_ins(TESTS / "e2e"):
        for name, function in vars(module).items():
            if name.startswith("test_") and getattr(module, "APPLIES", True):
                yield Case(f"{topic}/{name.removeprefix('test_')}", function)
