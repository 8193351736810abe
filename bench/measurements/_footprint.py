"""Runs Footprint.cs on Graft and on .NET, each with its default settings."""

from __future__ import annotations

from pathlib import Path

from devkit import dotnet, graft, process
from harness import Session

RUNTIMES = ["graft", "dotnet"]


def least_figures(session: Session, runtime: str, *words: process.Word) -> list[float]:
    program = dotnet.compile_cs(Path(__file__).with_name("Footprint.cs"), strict=True)
    start: list[process.Word] = [graft.product(), "run"] if runtime == "graft" else [dotnet.host()]
    rounds = []
    for _ in range(session.rounds):
        result = process.run([*start, program, *words], env=graft.environment(), timeout=900)
        rounds.append([float(word) for word in result.require_success(runtime).stdout.split()])
    return [min(figures) for figures in zip(*rounds)]
