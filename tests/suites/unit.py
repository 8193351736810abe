"""Each tests/unit/NAME_test.c is a program that CMake builds; check.h says what it may rely on."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, graft, process
from runner import TESTS, Case, Selection

# These have hosts that switch stacks, interrupt and patch, so they run on machine code too.
ON_MACHINE_CODE = "fiber", "poll", "patch"


def check(source: Path, settings: process.Environment, work: Path) -> None:
    env = {
        **settings,
        **(graft.environment() if graft.is_for_windows() or graft.is_for_musl() else {}),
        "GRAFT_TEST_FRAMEWORK": str(graft.framework()),
    }
    if source.with_suffix(".cs").exists():
        env["GRAFT_TEST_ASSEMBLY"] = str(dotnet.compile_cs(source.with_suffix(".cs"), library=True))
        if "#if V2" in source.with_suffix(".cs").read_text():
            env["GRAFT_TEST_PATCH"] = str(
                dotnet.compile_cs(source.with_suffix(".cs"), library=True, defines=["V2"])
            )
    program = graft.product(f"tests/{source.stem}")
    process.run(graft.launch(program), cwd=work, env=env, timeout=600).require_success(source.name)


def cases(_: Selection) -> Iterator[Case]:
    for source in sorted((TESTS / "unit").glob("*_test.c")):
        if source.name.startswith("jit_") and graft.is_configured() and graft.setting("CMAKE_TOOLCHAIN_FILE"):
            continue  # The encoders are the same in every build.
        name = source.stem.removesuffix("_test")
        yield Case(name, functools.partial(check, source, {}))
        if name in ON_MACHINE_CODE:
            yield Case(
                f"{name}@jit",
                functools.partial(check, source, {"GRAFT_JIT": "1", "GRAFT_TIER": "1"}),
            )
