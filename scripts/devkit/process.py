"""Running a command to its end, within a time limit."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import Failure

Word = str | Path
Environment = Mapping[str, str]


@dataclass(frozen=True)
class Result:
    status: int | None  # None if time ran out; negative for death by a signal.
    stdout: str
    stderr: str = ""

    @property
    def crashed(self) -> bool:
        return self.status is None or self.status < 0

    def describe(self) -> str:
        """How the command ended, with the start of what it had to say."""
        if self.status is None:
            ending = "timed out"
        elif self.status < 0:
            ending = f"killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        else:
            ending = f"exit status {self.status}"
        lines = (self.stderr.strip() or self.stdout.strip()).splitlines()
        return "\n".join([ending, *(line[:300] for line in lines[:20])])

    def require_success(self, what: str) -> Result:
        if self.status != 0:
            raise Failure(f"{what}: {self.describe()}")
        return self


def run(
    command: Sequence[Word],
    *,
    timeout: float = 120,
    cwd: Path | None = None,
    env: Environment | None = None,
    stdin: str = "",
) -> Result:
    """`env` adds to this process's environment. When time runs out, the command's children die with it."""
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        start_new_session=True,
        encoding="utf-8",
        errors="backslashreplace",
    ) as child:
        try:
            stdout, stderr = child.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            return Result(None, *child.communicate())
        except KeyboardInterrupt:
            os.killpg(child.pid, signal.SIGKILL)
            raise
    return Result(child.returncode, stdout, stderr)
