"""Build products, kept in the user's cache folder under a hash of all that went into them.

An entry is complete or absent, whatever other threads and checkouts are doing. The folder can be deleted
whenever nothing is running.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

FORMAT = 1
FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft" / f"v{FORMAT}"


def entry(name: str, settings: object, inputs: Iterable[Path], fill: Callable[[Path], object]) -> Path:
    """The folder for these settings and input files. `fill` is called to populate it if it is new."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in inputs:
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    folder = FOLDER / f"{name}-{digest.hexdigest()[:20]}"
    complete = folder / ".complete"
    if complete.exists():
        return folder

    FOLDER.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
        Path(lock.name).unlink(missing_ok=True)
    return folder


def text_file(name: str, text: str) -> Path:
    """A file of that name and content, for generated sources."""
    return entry(Path(name).stem, (name, text), [], lambda folder: (folder / name).write_text(text)) / name
