"""How `graft aot` and `graft publish` treat their output: when interrupted, raced or refused."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from devkit import graft, process

from ._helpers import expect_refusal, scenario


def start(*words: process.Word, **env: str) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        graft.unconfined(*words),
        env={**os.environ, **graft.environment(), **env},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts its background jobs with this one ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(has_happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not has_happened():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def script(path: Path, text: str) -> str:
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def is_running(pid: str) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_an_interrupt_leaves_nothing_behind(work: Path) -> None:
    """Like GCC, this compiler has begun its output, and leaves the work to a child."""
    pids, temporary, out = work / "pids", work / "temporary", work / "out"
    compiler = script(
        work / "cc", f'for last; do :; done; : > "$last"; sleep 300 & echo $$ $! >> {pids}; wait'
    )
    temporary.mkdir()
    program = scenario("modules/Lambdas")
    for command, number in ("aot", signal.SIGINT), ("publish", signal.SIGTERM), ("publish", signal.SIGINT):
        pids.write_text("")
        with start(command, "-o", out, program, CC=compiler, TMPDIR=str(temporary)) as tool:
            wait_until(pids.read_text)
            tool.send_signal(number)
            assert tool.wait(60) == -number
        wait_until(lambda: not any(map(is_running, pids.read_text().split())))
        assert not out.exists() and not list(temporary.iterdir())
        assert {path.suffix for path in work.glob("out.*/*")} == {".c", ".h"}


def test_two_builds_of_one_module_take_turns(work: Path) -> None:
    started, go, module = work / "started", work / "go", work / "game.so"
    compiler = script(
        work / "cc",
        f': > {started}; until [ -e {go} ]; do sleep 0.05; done; exec {graft.c_compiler()} "$@" -O0',
    )
    first, second = scenario("modules/Lambdas"), scenario("modules/Foreach")
    with start("aot", "-o", module, first, CC=compiler) as earlier:
        wait_until(started.exists)
        with start("aot", "-o", module, second, CC=compiler) as later:
            assert later.stderr
            said = later.stderr.readline()
            go.touch()
            assert "Waiting" in said, said
            assert (earlier.wait(120), later.wait(120)) == (0, 0)
    graft.run("run", "--aot", module, "--stats", work / "stats.json", second).require_success("graft run")
    assert "Foreach::" not in (work / "stats.json").read_text()


def test_several_publishes_to_one_folder_take_turns(work: Path) -> None:
    programs = [scenario("modules/Lambdas"), scenario("modules/Foreach")] * 2
    for tool in [start("publish", "--no-aot", "-o", work, program) for program in programs]:
        said = tool.communicate(timeout=120)[1]
        assert tool.returncode == 0, said
    (launcher,) = (work / program.stem for program in programs[:2] if (work / program.name).exists())
    process.run([launcher]).require_success("the launcher")


def test_a_read_only_output_is_named_as_such(work: Path) -> None:
    # Root may write anywhere, until it gives that up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (
        os.geteuid() == 0
    )
    locked = work / "game.so.build"
    locked.mkdir(0o555)
    for words in (
        ["aot", "-o", work / "game.so"],
        ["aot", "-o", locked / "game.so"],
        ["aot", "--emit-c", locked / "c"],
        ["publish", "-o", locked],
        ["publish", "-o", locked / "dist"],
    ):
        command = [*unprivileged, *graft.unconfined(*map(str, words), scenario("modules/Lambdas"))]
        expect_refusal(process.run(command, env=graft.environment()), str(locked), "read-only")
