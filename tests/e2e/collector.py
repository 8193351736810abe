"""The collector among threads that patch and unload, and its controls in Graft.Runtime.dll."""

import os

from devkit import graft

from ._helpers import scenario


def built(name, *defines):
    return scenario(name, references=[graft.product("Graft.Runtime.dll")], defines=defines)


def soak(seconds, env):
    builds = [built("patch/Soak"), built("patch/Soak", "V2")]
    result = graft.run("run", builds[0], str(seconds), *builds, env=env, timeout=seconds + 600)
    faults, patches, unloaded, *peaks = map(int, result.require_success("the soak").stdout.split())
    assert faults == 0 and patches and unloaded, result.stdout
    return patches, unloaded, peaks


def test_threads_allocate_patch_and_unload(work):
    """`make soak` sets the variable. A short run shows nothing of growth, so it has the checks on instead."""
    seconds = int(os.environ.get("GRAFT_TEST_SOAK", 0))
    if not seconds:
        soak(2, {"GRAFT_GC_CHECK": "1"})
        return
    patches, unloaded, peaks = soak(seconds, {})
    print(f"{patches} patches, {unloaded} contexts unloaded; most resident KB in each sixth: {peaks}")
    assert peaks[-1] <= 1.1 * max(peaks[:2]), peaks


def test_a_game_steps_the_collector(work):
    result = graft.run("run", built("hosting/Steps")).require_success("Steps")
    assert result.stdout.splitlines() == [
        "with steps: collected True, paused False",
        "without: collected True, paused True",
        "threads of its own: 0",
        "headroom: ArgumentOutOfRangeException",
    ], result.stdout
