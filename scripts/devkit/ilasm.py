"""Microsoft's IL assembler, which comes from NuGet."""

from __future__ import annotations

import platform
from pathlib import Path

from . import cache, dotnet, process

VERSION = "10.0.12"

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup><PackageDownload Include="{package}" Version="[{version}]" /></ItemGroup>
</Project>
"""


def tool() -> Path:
    runtime = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
    package = f"runtime.{runtime}.microsoft.netcore.ilasm"
    program = Path("packages", package, VERSION, "runtimes", runtime, "native/ilasm")

    def fill(folder: Path) -> None:
        project = folder / "Download.csproj"
        project.write_text(PROJECT.format(package=package, version=VERSION))
        command: list[process.Word] = [dotnet.host(), "restore", "--disable-build-servers", project]
        command += ["--packages", folder / "packages"]
        process.run(command, timeout=600).require_success(f"{package} does not restore")
        (folder / program).chmod(0o755)

    return cache.entry("ilasm", program, [], fill) / program


def assemble(source: Path) -> Path:
    """Returns the program's DLL, in a cached folder."""

    def fill(folder: Path) -> None:
        output = folder / f"{source.stem}.dll"
        result = process.run([tool(), "-quiet", "-exe", "-det", f"-output={output}", source])
        result.require_success(f"{source.name} does not assemble")
        dotnet.write_runtime_config(output)

    return cache.entry(source.stem, ("ilasm", VERSION), [source], fill) / f"{source.stem}.dll"
