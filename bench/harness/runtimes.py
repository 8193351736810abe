"""Graft's ways of running, and its peers."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from devkit import cache, dotnet, graft, process
from devkit.process import Environment, Word


@dataclass(frozen=True)
class Runtime:
    name: str
    program: str
    options: tuple[str, ...] = ()
    settings: tuple[Environment, ...] = ({},)  # It is timed with each, and the best counts.
    native: bool = False  # The DLL is first compiled with `graft aot`.

    @property
    def is_graft(self) -> bool:
        return self.program == "graft"

    @property
    def runs_lua(self) -> bool:
        return self.program.startswith("lua")

    @property
    def path(self) -> Word:
        return {"graft": graft.BUILD / "graft", "dotnet": dotnet.host()}.get(self.program, self.program)

    def installed(self) -> bool:
        return shutil.which(self.path) is not None

    def version(self) -> str:
        if self.program == "dotnet":
            return f".NET {dotnet.framework().name}"
        banner = process.run([self.path, "-v" if self.runs_lua else "--version"]).stdout
        return re.split(r"\n| +(?:--|\(|Copyright)", banner)[0]

    def command(self, program: Path, *libraries: Path) -> list[Word]:
        """What runs a DLL, whose libraries lie beside it, or a Lua file."""
        if not self.is_graft:
            return [self.path, *self.options, program]
        module: list[Word] = ["--aot", _module_of(program, *libraries)] if self.native else []
        return graft.command("run", *self.options, *module, program)


def _module_of(*assemblies: Path) -> Path:
    """A package takes minutes to compile, so its module is kept for as long as Graft stays the same."""

    def fill(folder: Path) -> None:
        shutil.rmtree(f"{graft.build_module(folder, *assemblies)}.build")

    tool = [graft.product(), *graft.BUILD.glob("graft-framework.so")]
    settings = (graft.environment(), os.environ.get("CFLAGS"))
    return cache.entry(f"{assemblies[0].stem}-module", settings, [*tool, *assemblies], fill) / "module.so"


WARMED_UP = {"HARNESS_SECONDS": "2"}  # Time for a tiered compiler to finish.
FULLY_OPTIMIZED = {"DOTNET_TieredCompilation": "0", "DOTNET_ReadyToRun": "0"}

RUNTIMES = [
    Runtime("tier0", "graft", ("--tier=0", "--no-aot")),
    Runtime("tiered", "graft", ("--no-aot",), settings=(WARMED_UP,)),
    Runtime("hybrid", "graft", settings=(WARMED_UP,)),
    Runtime("aot", "graft", settings=(WARMED_UP,), native=True),
    Runtime("jit", "graft", ("--jit",), settings=(WARMED_UP,)),
    Runtime("mono-interp", "mono", ("--interpreter",)),
    Runtime("mono-jit", "mono"),
    Runtime("dotnet", "dotnet", settings=(WARMED_UP, FULLY_OPTIMIZED)),
    Runtime("lua", "lua5.4"),
    Runtime("luajit-interp", "luajit", ("-joff",)),
]
