"""A named mutex is one and the same in every process, whether that runs on Graft or on .NET."""

import contextlib
import os
import subprocess
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, graft
from devkit.process import Word

from ._helpers import scenario


class Locker:
    def __init__(self, child: "subprocess.Popen[str]") -> None:
        self.child = child

    def tell(self, order: str) -> None:
        print(order, file=self.child.stdin, flush=True)

    def answer(self) -> str:
        assert self.child.stdout
        return self.child.stdout.readline().strip()

    def ask(self, order: str) -> str:
        self.tell(order)
        return self.answer()

    def end(self) -> None:
        self.child.communicate()
        assert self.child.returncode == 0

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()


@contextlib.contextmanager
def start(runtime: str, name: str, scope: str = "all", new_session: bool = False) -> Iterator[Locker]:
    words: list[Word] = [scenario("hosting/Locker"), name, scope]
    command = graft.command("run", *words) if runtime == "graft" else [dotnet.host(), *words]
    pipe, env = subprocess.PIPE, {**os.environ, **graft.environment()}
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, text=True, env=env, start_new_session=new_session
    ) as child:
        timer = threading.Timer(120, child.kill)
        timer.start()
        try:
            yield Locker(child)
        finally:
            timer.cancel()
            child.kill()


def pairs() -> list[tuple[str, str]]:
    """An emulated Graft lays a mutex out for another machine than dotnet's."""
    mixed = [] if graft.is_emulated() else [("graft", "dotnet"), ("dotnet", "graft")]
    return [("graft", "graft"), *mixed]


def new_name() -> str:
    return f"graft_test_{uuid.uuid4().hex}"


def files_of(name: str) -> list[Path]:
    folders = Path("/tmp/.dotnet"), Path(f"/tmp/.dotnet-uid{os.geteuid()}")
    return [path for folder in folders for path in folder.glob(f"shm/*/{name}")]


def test_processes_take_turns(work: Path) -> None:
    for runtimes in pairs():
        name = new_name()
        for prefix, scope in ("Global\\", "all"), ("", "user"):
            with start(runtimes[0], prefix + name, scope) as first, start(
                runtimes[1], prefix + name, scope
            ) as second:
                assert second.ask("open") == "False"
                assert (first.ask("create"), second.ask("create"), second.ask("try")) == (
                    "True",
                    "False",
                    "False",
                )
                second.tell("wait")
                assert (first.ask("release"), second.answer(), first.ask("try")) == ("done", "True", "False")
                assert (second.ask("close"), first.ask("wait")) == ("done", "abandoned")
                second.end()
                assert len(files_of(name)) == 1
                first.end()
            assert not files_of(name), runtimes


def test_a_holder_that_dies_abandons_it(work: Path) -> None:
    for runtimes in pairs():
        for die in Locker.kill, Locker.end:
            name = new_name()
            with start(runtimes[0], name) as first, start(runtimes[1], name) as second:
                assert (first.ask("create"), second.ask("open")) == ("True", "True")
                second.tell("wait")
                die(first)
                assert (second.answer(), second.ask("release"), second.ask("try")) == (
                    "abandoned",
                    "done",
                    "True",
                )
                second.end()


def test_a_file_left_behind_is_no_mutex(work: Path) -> None:
    name = new_name()
    for order, answer in ("create", "True"), ("create", "True"), ("open", "False"):
        with start("graft", name) as locker:
            assert locker.ask(order) == answer
            locker.kill()
    assert not files_of(name)


def test_only_a_global_name_reaches_another_session(work: Path) -> None:
    for name, is_seen in (new_name(), "False"), (f"Global\\{new_name()}", "True"):
        with start("graft", name) as first, start("graft", name, new_session=True) as second:
            assert (first.ask("create"), second.ask("open")) == ("True", is_seen)
            second.end()
            first.end()


def test_a_folder_that_cannot_be_made_is_named(work: Path) -> None:
    env = {"GRAFT_SYSTEM_ROOT": str(work)}
    result = graft.run("run", scenario("hosting/Locker"), "name", "all", stdin="create\n", env=env)
    assert "/tmp/.dotnet: No such file" in result.stdout, result.describe()
