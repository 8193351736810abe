"""Each tests/unit/NAME_test.c is a program that CMake builds; check.h says what it may rely on."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet, graft, process, wine
from runner import TESTS, Case, Selection


def check(source: Path, work: Path) -> None:
    env = {
        **(wine.environment() if graft.is_for_windows() else {}),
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
        yield Case(source.stem.removesuffix("_test"), functools.partial(check, source))
