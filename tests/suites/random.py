"""Random programs, in every mode. `tests/fuzz/generate SEED` prints the source of one that fails."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Iterator
from pathlib import Path

from devkit import cache, dotnet
from fuzz import program
from runner import Case, Selection, modes, oracle

generate = functools.lru_cache(maxsize=8)(program.generate)


def build(seed: int, _work: Path, debug: bool) -> Path:
    return dotnet.compile_cs(cache.text_file(f"Random{seed}.cs", generate(seed)), debug=debug)


def cases(selection: Selection) -> Iterator[Case]:
    for number in range(math.ceil(selection.methods / program.METHODS_PER_PROGRAM)):
        seed = selection.seed + number
        in_every_mode = modes.in_every_mode(
            f"seed{seed}", functools.partial(build, seed), sampled=number > 0, dotnet_env=oracle.UNOPTIMIZED
        )
        for case in in_every_mode:
            # Each program is megabytes of C, so a routine run compiles only the first.
            yield dataclasses.replace(case, routine=False) if number and case.name.endswith("aot") else case
