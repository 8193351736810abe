"""Random programs, in every mode. `tests/fuzz/generate NAME` prints the source of one that fails."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Iterator
from pathlib import Path

from devkit import cache, dotnet
from fuzz import kinds, program
from runner import Case, Selection, modes, oracle

generate = functools.lru_cache(maxsize=8)(kinds.generate)

# With the processor's vector instructions, .NET does not always agree with itself.
IN_SOFTWARE = {**oracle.UNOPTIMIZED, "DOTNET_EnableHWIntrinsic": "0"}
VECTOR_MODES = ("tier0", "tier1", "aot", "jit", "jit-baseline")  # Each lowers them in its own way.


def build(name: str, _work: Path, debug: bool) -> Path:
    return dotnet.compile_cs(cache.text_file(f"Random_{name}.cs", generate(name)), debug=debug)


def cases(selection: Selection) -> Iterator[Case]:
    for number in range(math.ceil(selection.methods / program.METHODS_PER_PROGRAM)):
        for kind in kinds.GENERATORS:
            name = f"{kind}{selection.seed + number}"
            builder = functools.partial(build, name)
            settings = IN_SOFTWARE if kind == "vectors" else oracle.UNOPTIMIZED
            for case in modes.in_every_mode(name, builder, sampled=number > 0, dotnet_env=settings):
                # A program is up to megabytes of C, so a routine run compiles only the first.
                is_extra = number > 0 and (case.name.endswith("aot") or kind != "seed")
                is_extra |= kind == "vectors" and case.name.rpartition("@")[2] not in VECTOR_MODES
                yield dataclasses.replace(case, routine=False) if is_extra else case
