"""Drives an app under `graft watch`."""

from __future__ import annotations

import contextlib
import os
import select
import subprocess
from collections.abc import Iterator
from typing import IO

from devkit import graft
from devkit.process import Word

PATIENCE = 120  # Seconds.


def read_until(stream: IO[bytes] | int, text: str) -> str:
    """What the stream gives up to the end of the write that holds `text`. A report is one write."""
    descriptor = stream if isinstance(stream, int) else stream.fileno()
    seen = b""
    while text.encode() not in seen.replace(b"\r\n", b"\n") or not seen.endswith(b"\n"):
        is_ready = select.select([descriptor], [], [], PATIENCE)[0]
        more = os.read(descriptor, 1 << 16) if is_ready else b""
        assert more, f"{text!r} did not come after {seen.decode()!r}"
        seen += more
    return seen.decode().replace("\r\n", "\n")


class Watched:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout and process.stderr
        self.process, self.stdout, self.stderr = process, process.stdout, process.stderr

    def ask(self, question: str = "") -> str:
        """The app's answer to a line of input."""
        assert self.process.stdin
        self.process.stdin.write(f"{question}\n".encode())
        return read_until(self.stdout, "\n").strip()

    def said(self, text: str) -> str:
        return read_until(self.stderr, text)


@contextlib.contextmanager
def watching(*words: Word, terminal: int | None = None) -> Iterator[Watched]:
    """With `terminal`, that is the app's controlling terminal and its input."""
    command = graft.command("watch", *words)
    with subprocess.Popen(
        command if terminal is None else ["setsid", "--ctty", *command],
        stdin=subprocess.PIPE if terminal is None else terminal,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        env={**os.environ, **graft.environment()},
    ) as process:
        try:
            yield Watched(process)
        finally:
            process.kill()
