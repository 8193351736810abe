"""The cost of `graft run --sample` at 1,000 samples a second: each workload's best time with it, as a
percentage of its best time without. The two take turns.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

from harness import BENCH, Session, Table, programs

RUNTIMES = ("tiered", "aot")


def measure(session: Session) -> Iterator[Table]:
    plain = [runtime for runtime in session.runtimes if runtime.name in RUNTIMES]
    sampling = ("--sample", str(session.work / "stacks"))
    sampled = [replace(each, name=f"{each.name}, sampled", options=each.options + sampling) for each in plain]
    both = replace(session, runtimes=[*plain, *sampled])
    sources = programs.sources_in(BENCH / "workloads")
    chosen = [key for key in sources if key not in session.skip and (key in session.only or not session.only)]
    rows: dict[str, dict[str, float]] = {}
    for key in chosen[: 1 if session.small else None] if plain else []:
        times = programs.time_program(programs.build(sources[key]), both)
        rows[sources[key].stem] = {
            without.name: 100 * times[with_it.name] / times[without.name]
            for without, with_it in zip(plain, sampled)
            if without.name in times and with_it.name in times
        }
    names = [each.name for each in plain if any(each.name in row for row in rows.values())]
    if names:
        means = {name: geometric_mean(row[name] for row in rows.values() if name in row) for name in names}
        yield Table("Percent", names, {**rows, "Geometric mean": means})
