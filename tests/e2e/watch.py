"""graft watch: what it prints, and restarting after a refusal."""

from __future__ import annotations

import os
import pty
import shutil
import signal
from pathlib import Path

from ._helpers import scenario
from ._watching import Watched, read_until, watching

REFUSAL = (
    "graft watch: Game.dll cannot go in live:\n"
    "  refused            Game.Cell: the struct's fields or layout changed\n"
)


def game(*defines: str) -> bytes:
    build: Path = scenario("patch/Game", library=True, defines=defines)
    return build.read_bytes()


def install(work: Path) -> Path:
    app: Path = scenario("patch/Watched", references=[scenario("patch/Game", library=True)])
    shutil.copytree(app.parent, work, dirs_exist_ok=True)
    return work / app.name


def test_patches_refusals_and_half_written_files(work: Path) -> None:
    with watching(install(work)) as app:
        assert app.ask() == "2 101"
        (work / "Game.dll").write_bytes(game("V2")[:3000])
        app.said("waiting for a whole file")
        (work / "Game.dll").write_bytes(game("V2"))
        assert "\n  went in            Game.Shop.Price: changed\n" in app.said(
            "graft watch: patched Game.dll\n"
        )
        assert app.ask() == "3 102"
        (work / "Game.dll").write_bytes(game("V2", "BAD"))
        assert app.said("to restart the app").startswith(REFUSAL)
        assert app.ask() == "3 103"
        (work / "Game.dll").write_bytes(game("V2"))
        app.said("again the build that is running")
        (work / "Game.dll").write_bytes(game())
        app.said("patched Game.dll")
        assert app.ask() == "2 104"
        assert app.process.communicate()[0] == b"saved\n" and app.process.returncode == 0


def refuse(app: Watched, work: Path, sequel: str) -> str:
    assert read_until(app.stdout, "\n") == "2 101\n"
    (work / "Game.dll").write_bytes(game("V2", "BAD"))
    return app.said(sequel)


def expect_restart(app: Watched) -> None:
    """The app saves, and then the new build starts with no state."""
    assert read_until(app.stdout, " 101") == "saved\n999 101\n"


def test_restarts_unasked(work: Path) -> None:
    """The path is relative to a working directory that the app leaves."""
    with watching("--restart", os.path.relpath(install(work)), "windowed") as app:
        assert refuse(app, work, "restarting") == REFUSAL + "graft watch: restarting\n"
        expect_restart(app)
        (work / "Game.dll").write_bytes(game("V2"))
        app.said("restarting")


def test_restarts_on_a_signal(work: Path) -> None:
    with watching(install(work), "windowed") as app:
        assert f"kill -QUIT {app.process.pid}" in refuse(app, work, "to restart the app")
        app.process.send_signal(signal.SIGQUIT)
        expect_restart(app)


def test_restarts_on_a_typed_answer(work: Path) -> None:
    keyboard, terminal = pty.openpty()
    try:
        with watching(install(work), "windowed", terminal=terminal) as app:
            refuse(app, work, "Type y")
            os.write(keyboard, b"y\n")
            expect_restart(app)
    finally:
        os.close(keyboard)
        os.close(terminal)
