"""Other builds of .NET's class library, from NuGet."""

from __future__ import annotations

import platform
import shutil
from pathlib import Path

from . import cache, dotnet, process

THIS_MACHINE = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageDownload Include="{package}" Version="[{version}]" /></ItemGroup>
</Project>
"""


def _files_of(package: str, version: str, patterns: list[str], name: str) -> Path:
    def fill(folder: Path) -> None:
        scratch = folder / "scratch"
        scratch.mkdir()
        (scratch / "Pack.csproj").write_text(PROJECT.format(package=package, version=version))
        restore: list[process.Word] = [dotnet.host(), "restore", "--packages", scratch / "packages"]
        process.run(restore, cwd=scratch, timeout=600).require_success("dotnet restore")
        pack = scratch / "packages" / package.lower() / version
        for pattern in patterns:
            for path in pack.glob(pattern):
                path.rename(folder / path.name)
        shutil.rmtree(scratch)

    return cache.entry(name, version, [], fill)


def framework(version: str, identifier: str = THIS_MACHINE) -> Path:
    """A folder with that release's assemblies and native libraries for a runtime identifier."""
    patterns = ["*.TXT", "runtimes/*/native/*", "runtimes/*/lib/*/*"]
    return _files_of(
        f"Microsoft.NETCore.App.Runtime.{identifier}", version, patterns, f"{identifier}-framework"
    )


def archives(version: str, identifier: str = THIS_MACHINE) -> Path:
    """A folder with those native libraries as static ones, which only NativeAOT's runtime pack has."""
    patterns = [f"runtimes/*/native/lib{name}.a" for name in ("System.*", "z", "brotli*", "aotminipal")]
    package = f"Microsoft.NETCore.App.Runtime.NativeAOT.{identifier}"
    return _files_of(package, version, patterns, f"{identifier}-archives")
