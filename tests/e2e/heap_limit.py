"""The heap can be limited in .NET's ways, and a program survives reaching the limit."""

import json
import shutil
from pathlib import Path

from devkit import graft

from ._helpers import expect_refusal, scenario

LIMIT = 24 << 20


def expect_limited(result):
    result.require_success("graft run")
    assert result.stdout.split() == [str(LIMIT), "full", "full"], result.describe()


def test_from_the_environment(work):
    expect_limited(graft.run("run", scenario("HeapLimit"), env={"DOTNET_GCHeapHardLimit": f"{LIMIT:x}"}))


def test_from_runtimeconfig(work):
    program = Path(shutil.copy(scenario("HeapLimit"), work))
    settings = {"runtimeOptions": {"configProperties": {"System.GC.HeapHardLimit": LIMIT}}}
    program.with_suffix(".runtimeconfig.json").write_text(json.dumps(settings))
    expect_limited(graft.run("run", program))


def test_settings_that_are_no_numbers(work):
    for name in "DOTNET_GCHeapHardLimit", "GRAFT_GC_STRESS":
        expect_refusal(graft.run("run", scenario("HeapLimit"), env={name: "lots"}), name)
