"""Microsoft's IL assembler, which comes from NuGet."""

from __future__ import annotations

import platform
from pathlib import Path

from . import cache, dotnet, nuget, process

VERSION = "10.0.12"


def tool() -> Path:
    runtime = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
    package = nuget.download(f"runtime.{runtime}.Microsoft.NETCore.ILAsm", VERSION)
    program = package / "runtimes" / runtime / "native/ilasm"
    program.chmod(0o755)
    return program


def assemble(source: Path) -> Path:
    """Returns the program's DLL, in a cached folder."""

    def fill(folder: Path) -> None:
        output = folder / f"{source.stem}.dll"
        result = process.run([tool(), "-quiet", "-exe", "-det", f"-output={output}", source])
        result.require_success(f"{source.name} does not assemble")
        dotnet.write_runtime_config(output)

    return cache.entry(source.stem, ("ilasm", VERSION), [source], fill) / f"{source.stem}.dll"
