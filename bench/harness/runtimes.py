"""Graft's ways of running, and its peers."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from devkit import dotnet, graft, process
from devkit.process import Environment, Word


@dataclass(frozen=True)
class Runtime:
    name: str
    program: str
    options: tuple[str, ...] = ()
    env: Environment = field(default_factory=dict)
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

    def command(self, program: Path, work: Path) -> list[Word]:
        """What runs a DLL or a Lua file. A native module, if one is needed, is built under `work`."""
        if not self.is_graft:
            return [self.path, *self.options, program]
        module: list[Word] = []
        if self.native:
            (work / program.stem).mkdir(exist_ok=True)
            module = ["--aot", graft.build_module(work / program.stem, program)]
        return graft.command("run", *self.options, *module, program)


RUNTIMES = [
    Runtime("tier0", "graft", ("--tier=0", "--no-aot")),
    Runtime("tiered", "graft", ("--no-aot",)),
    Runtime("hybrid", "graft"),
    Runtime("aot", "graft", native=True),
    Runtime("mono-interp", "mono", ("--interpreter",)),
    Runtime("mono-jit", "mono"),
    # Everything is optimized at its first call, so that a short run sees .NET at full speed.
    Runtime("dotnet", "dotnet", env={"DOTNET_TieredCompilation": "0", "DOTNET_ReadyToRun": "0"}),
    Runtime("lua", "lua5.4"),
    Runtime("luajit-interp", "luajit", ("-joff",)),
]
