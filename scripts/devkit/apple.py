"""What building for macOS and iOS needs on Linux. Nothing that it makes can run here.

The compiler is the system's Clang. The linker is Apple's own ld64, and the C library's headers and its list
of symbols are macOS's, as zig carries them. Both come from conda-forge.
"""

from __future__ import annotations

import functools
import os
import shlex
import shutil
from pathlib import Path

from . import Failure, cache, cross, dotnet, process, runtime_pack

PACKAGES = ("zig=0.15", "ld64_osx-arm64=956")
# For each system, CMake's name, that of its SDK, and the oldest release that Graft is built for.
SYSTEMS = {"macos": ("Darwin", "MacOSX.sdk", "12.0"), "ios": ("iOS", "iPhoneOS.sdk", "15.0")}
# Stands in for the framework, with what .NET's libSystem.Native.a takes from it.
FOUNDATION = """--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /System/Library/Frameworks/Foundation.framework/Versions/C/Foundation
exports:
  - targets: [ arm64-macos ]
    symbols: [ _CFDictionaryApplyFunction, _CFDictionaryGetCount, _NSTemporaryDirectory,
               ___CFConstantStringClassReference, _objc_alloc_init, _objc_msgSend, _objc_release ]
    objc-classes: [ NSAutoreleasePool, NSFileManager, NSMutableString, NSProcessInfo, NSThread, NSTimeZone ]
...
"""


@functools.cache
def packages() -> Path:
    """The prefix in which they are installed."""
    if own := os.environ.get("GRAFT_APPLE_PACKAGES"):
        return Path(own).resolve()

    def fill(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise Failure(
                f"Apple's linker and headers are conda-forge's {' and '.join(PACKAGES)}. Put "
                "micromamba on PATH, or install them with another conda and name that environment's folder "
                "in GRAFT_APPLE_PACKAGES"
            )
        command: list[process.Word] = ["micromamba", "create", "--quiet", "--yes", "-p", folder / "conda"]
        command += ["--override-channels", "--channel", "conda-forge", *PACKAGES]
        process.run(command, timeout=1800).require_success("micromamba")

    return cache.entry("apple-packages", PACKAGES, [], fill) / "conda"


def _write_sdk(sdk: Path, system: str) -> None:
    """For iOS it is macOS's under another name. The headers still say what iOS forbids."""
    library = packages() / "lib/zig/libc"
    foundation = sdk / "System/Library/Frameworks/Foundation.framework"
    for folder in sdk / "usr/lib", foundation:
        folder.mkdir(parents=True)
    (sdk / "usr/include").symlink_to(library / "include/any-macos-any")
    symbols = (library / "darwin/libSystem.tbd").read_text()
    (sdk / "usr/lib/libSystem.tbd").write_text(symbols.replace("arm64-macos", f"arm64-{system}"))
    for alias in "m", "pthread":
        (sdk / f"usr/lib/lib{alias}.tbd").symlink_to("libSystem.tbd")
    (foundation / "Foundation.tbd").write_text(FOUNDATION.replace("arm64-macos", f"arm64-{system}"))


@functools.cache
def tools() -> Path:
    """Holds each system's SDK, and its compiler as SYSTEM-clang."""

    def fill(folder: Path) -> None:
        linker = next(packages().glob("bin/arm64-apple-darwin*-ld"), None)
        if not linker or not (packages() / "bin/zig").exists():
            raise Failure(f"{packages()} must hold {' and '.join(PACKAGES)}")
        (folder / "ld").symlink_to(linker)
        for system, (_, name, version) in SYSTEMS.items():
            _write_sdk(folder / name, system)
            words = ["clang", f"--target=arm64-apple-{system}{version}", "-mlinker-version=956"]
            words += ["-isysroot", str(folder / name), f"-B{folder}"]
            path = shlex.quote(str(linker.parent))  # The linker signs with a program from there.
            script = f'#!/bin/sh\nPATH=$PATH:{path} exec {shlex.join(words)} "$@"\n'
            (folder / f"{system}-clang").write_text(script)
            (folder / f"{system}-clang").chmod(0o755)

    return cache.entry("apple-tools", (SYSTEMS, FOUNDATION, str(packages())), [], fill)


def framework() -> Path:
    """The class library of both systems."""
    return runtime_pack.framework(dotnet.framework().name, "osx-arm64")


def cmake_options(system: str) -> list[str]:
    name, sdk, version = SYSTEMS[system]
    compiler = tools() / f"{system}-clang"
    root = cross.root(
        cross.Toolchain.of("aarch64-apple-darwin", shlex.quote(str(compiler)), "llvm-ar", "-O0")
    )
    settings = {
        "SYSTEM_NAME": name,
        "SYSTEM_PROCESSOR": "arm64",
        "C_COMPILER": compiler,
        "OSX_SYSROOT": tools() / sdk,
        "OSX_DEPLOYMENT_TARGET": version,
        "INSTALL_NAME_TOOL": "true",
        "AR": shutil.which("llvm-ar"),
        "RANLIB": shutil.which("llvm-ranlib"),
        "FIND_ROOT_PATH": root,
        **{f"FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("INCLUDE", "LIBRARY")},
    }
    options = [f"-DCMAKE_{key}={value}" for key, value in settings.items()]
    return [*options, f"-DGRAFT_TARGET_FRAMEWORK={framework()}"]
