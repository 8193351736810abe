"""GRAFT_GC_CHECK finds a store that missed its write barrier, even if the program never collects."""

from devkit import graft

from ._helpers import scenario


def test_a_missed_barrier_is_named(work):
    program, env = scenario("MissedBarrier"), {"GRAFT_GC_CHECK": "1"}
    graft.run("run", program, "reference", cwd=work, env=env).require_success("graft run")
    result = graft.run("run", program, "number", cwd=work, env=env)
    assert result.crashed, result.describe()
    for words in "a store missed its barrier: Player", "at offset 16 holds Sword":
        assert words in result.stderr, result.describe()
