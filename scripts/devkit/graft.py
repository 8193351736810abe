"""The build under test: the folder that GRAFT_BUILD names, or build/."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path

from . import ROOT, Failure, arm64, dotnet, native, process, runtime_pack
from .process import Environment, Result, Word

BUILD = Path(os.environ.get("GRAFT_BUILD", ROOT / "build")).resolve()


def product(name: str = "graft") -> Path:
    if not (BUILD / name).exists():
        raise Failure(f"{BUILD / name} has not been built")
    return BUILD / name


def is_configured() -> bool:
    return (BUILD / "CMakeCache.txt").exists()


@functools.cache
def setting(name: str) -> str:
    """A variable from the build's CMake cache, or "" if it has none."""
    found = re.search(rf"^{name}:\w+=(.*)", product("CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def is_emulated() -> bool:
    return setting("CMAKE_TOOLCHAIN_FILE").endswith("arm64-linux.cmake")


def runtime_identifier() -> str:
    return setting("GRAFT_RUNTIME_IDENTIFIER") if is_configured() else runtime_pack.THIS_MACHINE


def is_for_musl() -> bool:
    """Whether it was built with musl-tools, on a machine whose own C library and .NET are glibc's."""
    return is_configured() and setting("CMAKE_TOOLCHAIN_FILE").endswith("musl-linux.cmake")


def host_tool() -> Path:
    """The graft that runs on this machine: for a cross build, the one that made its framework's module."""
    return Path(setting("GRAFT_HOST_TOOL") or product("host/graft")) if is_emulated() else product()


def c_compiler() -> str:
    """For libraries and modules that the build will load."""
    if is_for_musl():
        return "x86_64-linux-musl-gcc"
    return arm64.COMPILER if is_emulated() else os.environ.get("CC", "cc")


def framework() -> Path:
    """The folder of the class library that the build runs on."""
    if is_for_musl():
        return runtime_pack.framework(dotnet.framework().name, runtime_identifier())
    return arm64.framework() if is_emulated() else dotnet.framework()


def environment() -> Environment:
    """Leads the build to its framework and its C compiler."""
    root = framework() if is_emulated() or is_for_musl() else dotnet.host().parent
    return {"DOTNET_ROOT": str(root), "CC": c_compiler()}


def unconfined(*words: Word) -> list[Word]:
    return [*(arm64.emulator() if is_emulated() else []), product(), *words]


def command(*words: Word) -> list[Word]:
    """The tool's command line, under the launcher that forbids generated code. An emulator lives on that,
    and so does --jit."""
    is_free = is_emulated() or "--jit" in words
    return [*([] if is_free else [native.no_jit_launcher()]), *unconfined(*words)]


def run(
    *words: Word,
    timeout: float = 120,
    cwd: Path | None = None,
    env: Environment | None = None,
    stdin: str = "",
) -> Result:
    env = {**environment(), **(env or {})}
    timeout *= arm64.SLOWDOWN if is_emulated() else 1
    return process.run(command(*words), timeout=timeout, cwd=cwd, env=env, stdin=stdin)


def build_module(folder: Path, *words: Word, env: Environment | None = None) -> Path:
    """Runs `graft aot` with these assemblies and options, and returns the module it wrote in `folder`."""
    module = folder / "module.so"
    env = {**environment(), **(env or {})}
    result = process.run(unconfined("aot", "-o", module, *words), timeout=900, env=env)
    result.require_success("graft aot")
    return module
