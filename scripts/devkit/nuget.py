"""Packages from NuGet, restored once into the cache."""

from __future__ import annotations

import re
from pathlib import Path

from . import cache, dotnet, process

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <CopyLocalLockFileAssemblies>true</CopyLocalLockFileAssemblies>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
  <Target Name="CopyGenerators" AfterTargets="Build">
    <Copy SourceFiles="@(ResolvedAnalyzers)" DestinationFolder="$(OutDir)generators" />
  </Target>
</Project>
"""


def _run(folder: Path, items: str, verb: str, *options: process.Word) -> None:
    project = folder / "Packages.csproj"
    project.write_text(PROJECT.format(items=items))
    command: list[process.Word] = [dotnet.host(), verb, "--disable-build-servers", project, *options]
    process.run(command, timeout=600).require_success(f"{items} does not restore")


def download(package: str, version: str) -> Path:
    """The unpacked folder of a package that is no library, such as a tool or a runtime pack."""

    def fill(folder: Path) -> None:
        item = f'<PackageDownload Include="{package}" Version="[{version}]" />'
        _run(folder, item, "restore", "--packages", folder / "packages")

    return cache.entry(package, ("download", version), [], fill) / "packages" / package.lower() / version


def _packages_of(source: Path) -> list[tuple[str, str]]:
    return re.findall(r"^// package: (\S+) (\S+)$", source.read_text(), re.MULTILINE)


def references_of(source: Path) -> str:
    """A project's items for the packages that a C# file asks for."""
    packages = _packages_of(source)
    return "".join(f'<PackageReference Include="{name}" Version="{version}" />' for name, version in packages)


def _built_for(source: Path, pattern: str) -> list[Path]:
    wanted = _packages_of(source)
    if not wanted:
        return []

    def fill(folder: Path) -> None:
        _run(folder, references_of(source), "build", "--output", folder / "out")

    folder = cache.entry("packages", (wanted, PROJECT), [], fill) / "out"
    return sorted(path for path in folder.glob(pattern) if path.stem != "Packages")


def libraries_of(source: Path) -> list[Path]:
    """The DLLs of what a C# file asks for in lines like `// package: NAME VERSION`, and of their needs."""
    return _built_for(source, "*.dll")


def generators_of(source: Path) -> list[Path]:
    """The source generators in those packages."""
    return _built_for(source, "generators/*.dll")
