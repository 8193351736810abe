"""The build under test: the folder that GRAFT_BUILD names, or build/."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path

from . import ROOT, Failure, arm64, dotnet, native, process, runtime_pack, wine
from .process import Environment, Result, Word

BUILD = Path(os.environ.get("GRAFT_BUILD", ROOT / "build")).resolve()


def product(name: str = "graft") -> Path:
    """A file of the build. A program's name is given without ".exe"."""
    if (BUILD / f"{name}.exe").exists():
        return BUILD / f"{name}.exe"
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


def is_for_windows() -> bool:
    return runtime_identifier() == "win-x64"


def is_cross_built() -> bool:
    return is_configured() and (is_emulated() or is_for_windows())


def host_tool() -> Path:
    """The graft that runs on this machine: for a cross build, the one that made its framework's module."""
    return Path(setting("GRAFT_HOST_TOOL") or product("host/graft")) if is_cross_built() else product()


def c_compiler() -> str:
    """For libraries and modules that the build will load."""
    if is_for_musl():
        return "x86_64-linux-musl-gcc"
    if is_for_windows():
        return wine.COMPILER
    return arm64.COMPILER if is_emulated() else os.environ.get("CC", "cc")


def framework() -> Path:
    """The folder of the class library that the build runs on."""
    if is_for_musl() or is_for_windows():
        return runtime_pack.framework(dotnet.framework().name, runtime_identifier())
    return arm64.framework() if is_emulated() else dotnet.framework()


def environment() -> Environment:
    """Leads the build to its framework and its C compiler."""
    if is_for_windows():
        return {**wine.environment(BUILD), "DOTNET_ROOT": wine.path(framework())}
    root = framework() if is_emulated() or is_for_musl() else dotnet.host().parent
    return {"DOTNET_ROOT": str(root), "CC": c_compiler()}


def data_folder(folder: Path) -> Environment:
    """Makes it the user's."""
    return {"LOCALAPPDATA": wine.path(folder)} if is_for_windows() else {"XDG_DATA_HOME": str(folder)}


def program(path: Path) -> Path:
    return path.with_name(f"{path.name}.exe") if is_for_windows() else path


def launch(executable: Path, *words: Word) -> list[Word]:
    """The command line that runs one of the target's programs on this machine."""
    if is_for_windows():
        return wine.command(executable, *words)
    return [*(arm64.emulator() if is_emulated() else []), executable, *words]


def confine(executable: Path, *words: Word) -> list[Word]:
    """The same under the launcher that forbids generated code. An emulator, wine and --jit live on that."""
    is_free = is_cross_built() or "--jit" in words
    return [*([] if is_free else [native.no_jit_launcher()]), *launch(executable, *words)]


def unconfined(*words: Word) -> list[Word]:
    return launch(product(), *words)


def command(*words: Word) -> list[Word]:
    return confine(product(), *words)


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


def run_compiling(name: str, *words: Word, env: Environment | None = None) -> Result:
    """Runs a command that needs a C compiler. Wine has none, so for Windows this machine's tool does."""
    if is_for_windows():
        target: list[Word] = ["-r", runtime_identifier(), "--framework", framework(), "--graft", BUILD]
        return process.run([host_tool(), name, *target, *words], timeout=900, env=env)
    return process.run(unconfined(name, *words), timeout=900, env={**environment(), **(env or {})})


def build_module(folder: Path, *words: Word, env: Environment | None = None) -> Path:
    """Runs `graft aot` with these assemblies and options, and returns the module it wrote in `folder`."""
    module = folder / ("module.dll" if is_for_windows() else "module.so")
    run_compiling("aot", "-o", module, *words, env=env).require_success("graft aot")
    return module
