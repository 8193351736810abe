"""The installed .NET 10 SDK: its host, its framework and its C# compiler."""

from __future__ import annotations

import functools
import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from . import Failure, cache, process

TARGETS = ("net10.0", "netstandard2.0")

RUNTIME_CONFIG = {
    "runtimeOptions": {
        "tfm": "net10.0",
        "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
        "configProperties": {"System.Globalization.Invariant": True},
    }
}


@functools.cache
def host() -> Path:
    """The `dotnet` program: on PATH, in DOTNET_ROOT, or where scripts/setup installs it."""
    folders = [*os.get_exec_path(), os.environ.get("DOTNET_ROOT"), str(Path.home() / ".dotnet")]
    for folder in filter(None, folders):
        found = shutil.which("dotnet", path=folder)
        if found and any(Path(found).resolve().parent.glob("sdk/10.*")):
            return Path(found).resolve()
    raise Failure("the .NET 10 SDK was not found: run scripts/setup")


@functools.cache
def _latest(pattern: str) -> Path:
    found = list(host().parent.glob(pattern))
    if not found:
        raise Failure(f"the .NET SDK in {host().parent} has no {pattern}")
    return max(found, key=lambda path: [int(number) for number in re.findall(r"\d+", str(path))])


def sdk() -> Path:
    return _latest("sdk/10.*")


def framework() -> Path:
    return _latest("shared/Microsoft.NETCore.App/10.*")


def csc() -> Path:
    return sdk() / "Roslyn/bincore/csc.dll"


def reference_assemblies(target: str = "net10.0") -> list[Path]:
    if target == "netstandard2.0":
        return [sdk() / "ref/netstandard.dll"]
    return sorted(_latest("packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0").glob("*.dll"))


def write_runtime_config(program: Path) -> None:
    program.with_suffix(".runtimeconfig.json").write_text(json.dumps(RUNTIME_CONFIG))


def compile_cs(
    *sources: Path,
    name: str | None = None,
    library: bool = False,
    debug: bool = False,
    strict: bool = False,
    symbols: str = "portable",
    target: str = "net10.0",
    references: Sequence[Path] = (),
    generators: Sequence[Path] = (),
    defines: Sequence[str] = (),
    resources: Sequence[Path] = (),
) -> Path:
    """Returns the DLL, in a cached folder that also holds its PDB and copies of `references`.

    The assembly is named after the first source unless `name` is given. `strict` turns nullable
    references on and makes warnings errors; otherwise there are no warnings. `symbols` may be "embedded".
    """
    name = name or sources[0].stem
    options = ["-nologo", "-deterministic", "-unsafe", f"-debug:{symbols}", "-langversion:latest"]
    options += [f"-target:{'library' if library else 'exe'}", f"-optimize{'-' if debug else '+'}"]
    options += ["-nullable:enable", "-warn:9999", "-warnaserror"] if strict else ["-warn:0"]
    options += [f"-define:{symbol}" for symbol in defines]
    options += [f"-analyzer:{path}" for path in generators]
    # Generators choose what to write by the symbols that a project would define.
    options += [f"-define:NET{major}_0_OR_GREATER" for major in range(5, 11) if generators]

    def fill(folder: Path) -> None:
        output = folder / f"{name}.dll"
        inputs = [f"-r:{path}" for path in (*reference_assemblies(target), *references)]
        inputs += [f"-resource:{path}" for path in resources]
        command: list[process.Word] = [host(), csc(), *options, f"-out:{output}", *inputs, *sources]
        # A compile is over before profile-guided optimization can repay its cost.
        result = process.run(command, timeout=600, env={"DOTNET_TieredPGO": "0"})
        result.require_success(f"{name} does not compile")
        for path in references:
            shutil.copyfile(path, folder / path.name)
        if not library:
            write_runtime_config(output)

    return (
        cache.entry(name, (options, target, sdk()), [*sources, *references, *resources], fill) / f"{name}.dll"
    )
