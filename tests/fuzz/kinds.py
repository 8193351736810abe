"""The random programs that run in every mode. Each is named by its kind and its seed, as in sharing17."""

from __future__ import annotations

import re

from . import program, sharing, vectors

GENERATORS = {"seed": program.generate, "sharing": sharing.generate, "vectors": vectors.generate}


def generate(name: str) -> str:
    """A bare number is a seed of the first kind."""
    parts = re.fullmatch(rf"({'|'.join(GENERATORS)})?(\d+)", name)
    if not parts:
        raise ValueError(f"{name!r} is not one of {', '.join(GENERATORS)} followed by a number")
    return GENERATORS[parts[1] or "seed"](int(parts[2]))
