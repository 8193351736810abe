"""What building for ARM64 Linux, and running there under qemu-user, needs on another kind of machine.

All of it is unpacked into the cache, so the system's own packages and architectures are left alone.
"""

from __future__ import annotations

import functools
import shutil
from pathlib import Path

from . import cache, dotnet, process, runtime_pack

TRIPLE = "aarch64-linux-gnu"
COMPILER = f"{TRIPLE}-gcc"
C_LIBRARY = "/usr/aarch64-linux-gnu"  # Where Debian's cross compiler has it.
PACKAGES = tuple("libffi-dev libffi8 libjson-c-dev libjson-c5 libssl3 libxxhash-dev".split())
PACKAGES += tuple("libsodium-dev libsodium23 libzstd-dev libzstd1".split())
SLOWDOWN = 8  # What time limits are multiplied by.


@functools.cache
def root() -> Path:
    """Holds usr/include and usr/lib of Debian's arm64 packages."""

    def fill(folder: Path) -> None:
        state = folder / "apt"
        (state / "lists/partial").mkdir(parents=True)
        settings = [f"Dir::State={state}", f"Dir::Cache={state}", "Dir::State::status=/dev/null"]
        settings += ["APT::Architecture=arm64", "APT::Architectures=arm64"]
        apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
        for words in ["update"], ["download", *PACKAGES]:
            process.run([*apt, *words], cwd=state, timeout=600).require_success(f"apt-get {words[0]}")
        for package in state.glob("*.deb"):
            process.run(["dpkg-deb", "--extract", package, folder]).require_success("dpkg-deb")
        shutil.rmtree(state)

    return cache.entry("arm64-packages", PACKAGES, [], fill)


@functools.cache
def framework() -> Path:
    """The class library from NuGet, in the version of the .NET that the tests compare with."""
    return runtime_pack.framework(dotnet.framework().name, "linux-arm64")


def emulator(*, with_libraries: bool = True) -> list[process.Word]:
    """Without the libraries, a program finds only the C library, as on a bare system."""
    libraries = ["-E", f"LD_LIBRARY_PATH={root()}/usr/lib/aarch64-linux-gnu"] if with_libraries else []
    # The default processor signs every return address, which is very slow to emulate.
    return ["qemu-aarch64", "-cpu", "cortex-a72", "-L", C_LIBRARY, *libraries]
