"""The build under test: the folder that GRAFT_BUILD names, or build/."""

from __future__ import annotations

import os
from pathlib import Path

from . import ROOT, Failure, dotnet, native, process
from .process import Environment, Result, Word

BUILD = Path(os.environ.get("GRAFT_BUILD", ROOT / "build")).resolve()


def product(name: str = "graft") -> Path:
    if not (BUILD / name).exists():
        raise Failure(f"{BUILD / name} has not been built")
    return BUILD / name


def command(*words: Word) -> list[Word]:
    """The tool's command line, under the launcher that forbids generated code."""
    return [native.no_jit_launcher(), product(), *words]


def run(
    *words: Word,
    timeout: float = 120,
    cwd: Path | None = None,
    env: Environment | None = None,
    stdin: str = "",
) -> Result:
    env = {"DOTNET_ROOT": str(dotnet.host().parent), **(env or {})}
    return process.run(command(*words), timeout=timeout, cwd=cwd, env=env, stdin=stdin)


def build_module(folder: Path, *words: Word) -> Path:
    """Runs `graft aot` with these assemblies and options, and returns the module it wrote in `folder`."""
    module = folder / "module.so"
    process.run([product(), "aot", "-o", module, *words], timeout=900).require_success("graft aot")
    return module
