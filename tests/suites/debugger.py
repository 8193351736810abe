"""Each `async NAME(` in tests/debugger's scripts drives `graft debug` with VS Code's own test client."""

from __future__ import annotations

import functools
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from devkit import cache, dotnet, graft, process
from runner import TESTS, Case, Selection

FOLDER = TESTS / "debugger"
SOURCE = TESTS / "scenarios/debugger/Arena.cs"
BUILDS = {
    "debug": functools.partial(dotnet.compile_cs, debug=True),
    "release": functools.partial(dotnet.compile_cs),
    "edited": functools.partial(dotnet.compile_cs, debug=True, defines=["V2"]),
    "embedded": functools.partial(dotnet.compile_cs, debug=True, symbols="embedded"),
}


def node_modules() -> Path:
    manifests = [FOLDER / "package.json", FOLDER / "package-lock.json"]

    def fill(folder: Path) -> None:
        for manifest in manifests:
            shutil.copy(manifest, folder)
        command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        process.run(command, cwd=folder, timeout=600).require_success("npm ci")

    return cache.entry("debug-client", (), manifests, fill) / "node_modules"


def check(script: Path, name: str, build: str, work: Path) -> None:
    # A PDB holds its source's path, and the cache goes by content. This copy is nowhere else.
    source = cache.text_file(SOURCE.name, SOURCE.read_text() + "// A copy for the debugger.\n")
    builds = {kind: str(compile_cs(source)) for kind, compile_cs in BUILDS.items()}
    setup = {"graft": [str(word) for word in graft.command()], "source": str(source), "builds": builds}
    setup["graftWithJit"] = [str(word) for word in graft.unconfined()]
    if "native" in name:
        setup["module"] = str(graft.build_module(work, builds["release"], env={"CFLAGS": "-O0"}))
    env = {**graft.environment(), "NODE_PATH": str(node_modules()), "GRAFT_TEST_SETUP": json.dumps(setup)}
    process.run(["node", script, name, build], cwd=work, env=env).require_success(name)


def cases(_: Selection) -> Iterator[Case]:
    if graft.is_configured() and graft.setting("GRAFT_DEBUGGER") == "OFF":
        return
    for script in FOLDER / "launched.js", FOLDER / "attached.js":
        for name, parameter in re.findall(r"^    async (\w+)\((build)?\)", script.read_text(), re.MULTILINE):
            for build in ["debug", "release"] if parameter else [""]:
                title = f"{script.stem}/{name}" + (f"@{build}" if build else "")
                yield Case(title, functools.partial(check, script, name, build))
