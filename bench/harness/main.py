"""Runs the chosen measurements and prints their report."""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from devkit import Failure, plug_ins

from . import BENCH, Session, programs
from .runtimes import RUNTIMES, Runtime

JSON_FORMAT = 1


def parse_arguments(description: str | None, measurements: list[str]) -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.lower().split(",")

    runtimes = [runtime.name for runtime in RUNTIMES]
    parser = argparse.ArgumentParser(description=description)
    option = parser.add_argument
    option("measurements", nargs="*", metavar="MEASUREMENT", help=f"default: {' '.join(measurements)}")
    option("--runtimes", type=names, default=runtimes, metavar="A,B", help=f"default: {','.join(runtimes)}")
    option("--only", type=names, default=[], metavar="A,B", help="measure only these workloads")
    option("--skip", type=names, default=[], metavar="A,B", help="leave these workloads out")
    option("--rounds", type=int, default=3, help="keep the best of so many runs (default: %(default)s)")
    option("--small", action="store_true", help="measure memory at small sizes, as a quick trial")
    option("--json", type=Path, metavar="FILE", help="also write the figures here")
    args = parser.parse_args()
    choices = [(args.measurements, measurements), (args.runtimes, runtimes)]
    for asked, known in *choices, (args.only + args.skip, list(programs.sources_in(*programs.FOLDERS))):
        if unknown := set(asked) - set(known):
            parser.error(f"{', '.join(sorted(unknown))}: choose from {', '.join(known)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    return args


def available(names: list[str]) -> list[Runtime]:
    chosen = []
    for runtime in RUNTIMES:
        if runtime.name in names and runtime.installed():
            chosen.append(runtime)
        elif runtime.name in names:
            print(f"leaving out {runtime.name}: {runtime.path} was not found", file=sys.stderr)
    return chosen


def machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}"


def main(description: str | None) -> int:
    modules = dict(plug_ins(BENCH / "measurements"))
    args = parse_arguments(description, list(modules))
    runtimes = available(args.runtimes)
    versions = list(dict.fromkeys(runtime.version() for runtime in runtimes))
    print(f"Machine: {machine()}.\nRuntimes: {'; '.join(versions)}.", flush=True)

    figures: dict[str, list[object]] = {}
    with tempfile.TemporaryDirectory(prefix="graft-bench-") as work:
        session = Session(runtimes, args.rounds, args.only, args.skip, args.small, Path(work))
        # Whoever names workloads is asking for those alone.
        for name in args.measurements or (
            [folder.name for folder in programs.FOLDERS] if args.only else modules
        ):
            print(f"\n## {name.replace('_', ' ').capitalize()}\n\n{(modules[name].__doc__ or '').strip()}")
            try:
                for table in modules[name].measure(session):
                    print(f"\n{table.markdown()}", flush=True)
                    figures.setdefault(name, []).append(dataclasses.asdict(table))
            except Failure as failure:
                session.faults.append(f"{name}: {failure}")

    if args.json:
        report = {"format": JSON_FORMAT, "machine": machine(), "versions": versions, "figures": figures}
        args.json.write_text(json.dumps({**report, "faults": session.faults}, indent=2) + "\n")
    for fault in session.faults:
        print(f"FAIL {fault}", file=sys.stderr)
    return 1 if session.faults else 0
