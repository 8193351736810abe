"""Cultures come from ICU where it is installed, and are all the invariant one where it is not."""

from devkit import graft, native
from runner import oracle

from ._helpers import SCENARIOS, scenario

# Containers often turn this on.
NOT_INVARIANT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "0"}


def test_with_icu(work):
    program = scenario("cultures/Cultures")
    expected = oracle.on_dotnet(program, env=NOT_INVARIANT)
    oracle.expect_same(expected, graft.run("run", program, env=NOT_INVARIANT))


def test_without_icu(work):
    hider = native.compile_c(SCENARIOS / "cultures/hide_icu.c", library=True)
    env = {**NOT_INVARIANT, "LD_PRELOAD": str(hider)}
    result = graft.run("run", scenario("cultures/WithoutIcu"), env=env).require_success("WithoutIcu")
    assert result.stdout == "de-DE 1,234.5 True\n", result.stdout
