"""Random edits of running programs. `make fuzz-edits` tries many more."""

import re
from pathlib import Path

from devkit import Failure
from fuzz.edits import batch
from fuzz.edits.judge import Round


def test_none_is_silent_and_most_work(work: Path) -> None:
    tally = batch.run(batch.programs_with(500, seed=1), work)
    if tally.faults or tally.shortfalls():
        raise Failure("\n".join([*tally.faults, *tally.shortfalls(), tally.table()]))


def test_the_judge_is_not_fooled(work: Path) -> None:
    """By a patcher that does nothing, one that then complains of everything, or one that refuses all."""
    programs = batch.programs_with(500, seed=1)
    builds = batch.compile_all(programs)

    def play(is_refused: bool) -> dict[str, list[Round]]:
        return batch.restart_all({each.name: [is_refused] * len(each.builds) for each in programs}, builds)

    unpatched, restarted = play(True), play(False)

    def verdict(outcome: str) -> batch.Tally:
        tally = batch.Tally()
        for program in programs:
            rounds = unpatched[program.name]
            for build, each in zip(program.builds, rounds):
                each.is_refused = outcome == "Refused" and bool(build.edits)
                each.entries = [(outcome, name, "") for name in set(re.findall(r"\w+_\d+", build.source))]
            tally.judge(program, rounds, rounds if outcome == "Refused" else restarted[program.name])
        return tally

    assert len(verdict("WentIn").faults) == len(programs)
    for outcome in "NoEffect", "Refused":
        assert any("static initializer" in line for line in verdict(outcome).shortfalls())
