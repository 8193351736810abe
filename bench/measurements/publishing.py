"""Publishing bench/libraries/Markdown.cs, whose package Markdig has 501 KB. Graft's first publish starts with
an empty cache, and its second follows an edit to the app. NativeAOT's time is that of `dotnet publish`, after
an untimed restore and build. Both use GCC. The times are of one run: on the clock, and on all processors
together. Each app must print .NET's checksum.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from pathlib import Path

from devkit import Failure, cache, dotnet, graft, nuget, process
from harness import BENCH, Session, Table, programs

SOURCE = BENCH / "libraries/Markdown.cs"
EDIT = "public static class Added { public static string Greet(int times) => new string('!', times); }"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <PublishAot>true</PublishAot>
    <UseCurrentRuntimeIdentifier>true</UseCurrentRuntimeIdentifier>
    <CppCompilerAndLinker>gcc</CppCompilerAndLinker>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
</Project>
"""


def checksum(*command: process.Word) -> str:
    return process.run([*command, "1"]).require_success(str(command[-1])).stdout.split()[1]


def processor_seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def timed(command: list[process.Word], folder: Path, env: process.Environment) -> dict[str, float]:
    start, used = time.monotonic(), processor_seconds_of_children()
    process.run(command, timeout=1800, env=env).require_success("publish")
    row = {"Seconds": time.monotonic() - start, "Processor seconds": processor_seconds_of_children() - used}
    if checksum(folder / SOURCE.stem) != checksum(dotnet.host(), programs.build(SOURCE).assemblies[0]):
        raise Failure(f"{folder / SOURCE.stem} gives another checksum than .NET")
    files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".dbg"]
    return {**row, "MB": sum(path.stat().st_size for path in files) / 2**20}


def with_native_aot(work: Path) -> dict[str, float]:
    project = work / "project" / f"{SOURCE.stem}.csproj"
    project.parent.mkdir()
    for path in SOURCE, programs.HARNESS:
        (project.parent / path.name).write_text(path.read_text())
    project.write_text(PROJECT.format(items=nuget.references_of(SOURCE)))
    options: list[process.Word] = [project, "--disable-build-servers", "-c", "Release"]
    process.run([dotnet.host(), "build", *options], timeout=1800).require_success("dotnet build")
    return timed([dotnet.host(), "publish", *options, "--no-restore", "-o", work / "aot"], work / "aot", {})


def with_graft(work: Path, *more_sources: Path) -> dict[str, float]:
    app = dotnet.compile_cs(SOURCE, programs.HARNESS, *more_sources, references=nuget.libraries_of(SOURCE))
    env = {**graft.environment(), "CC": "gcc", "GRAFT_CACHE": str(work / "cache")}
    return timed(graft.unconfined("publish", app, "-o", work / "dist"), work / "dist", env)


def measure(session: Session) -> Iterator[Table]:
    rows = {
        "NativeAOT": with_native_aot(session.work),
        "Graft, first": with_graft(session.work),
        "Graft, second": with_graft(session.work, cache.text_file("Added.cs", EDIT)),
    }
    for row in rows.values():
        row["NativeAOTs"] = row["Seconds"] / rows["NativeAOT"]["Seconds"]
    yield Table("Publishing", ["Seconds", "NativeAOTs", "Processor seconds", "MB"], rows)
