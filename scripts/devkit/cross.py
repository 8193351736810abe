"""The libraries that Graft links, for a target that Debian has no packages for.

They are built as static libraries from Debian's source packages, and kept in the cache.
"""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import Failure, cache, process
from .process import Word

# Each source package, and the binary package under whose name its licence is installed.
PACKAGES = {
    "libffi": "libffi-dev",
    "json-c": "libjson-c-dev",
    "xxhash": "libxxhash-dev",
    "libsodium": "libsodium-dev",
    "libzstd": "libzstd-dev",
}
RECIPE = 1  # Raise it when a change here changes what is built.


@dataclass(frozen=True)
class Toolchain:
    triple: str  # As autoconf spells it, such as x86_64-w64-mingw32.
    compiler: tuple[str, ...]
    archiver: tuple[str, ...]
    options: tuple[str, ...]

    @staticmethod
    def of(triple: str, compiler: str = "", archiver: str = "", options: str = "-O2") -> Toolchain:
        """The compiler is TRIPLE-gcc unless one is named, and the archiver TRIPLE-ar or else ar."""
        archiver = archiver or (f"{triple}-ar" if shutil.which(f"{triple}-ar") else "ar")
        words = [tuple(shlex.split(line)) for line in (compiler or f"{triple}-gcc", archiver, options)]
        return Toolchain(triple, *words)

    @property
    def system(self) -> str:
        """CMake's name for it."""
        return "Windows" if "mingw" in self.triple else "Darwin" if "apple" in self.triple else "Linux"

    @property
    def flags(self) -> list[str]:
        # Graft uses the Universal C Runtime, which is not every MinGW's default.
        system = ["-D_UCRT", "-D__MSVCRT_VERSION__=0xE00"] if self.system == "Windows" else ["-fPIC"]
        return [*self.options, *system]


def _run(command: Sequence[Word], folder: Path, env: process.Environment | None = None) -> str:
    result = process.run(command, cwd=folder, env=env, timeout=900)
    return result.require_success(shlex.join(map(str, command))[:200]).stdout


def _archive_of_this_release(folder: Path) -> str:
    """A line of sources.list for the source packages that go with this system's own."""
    release = platform.freedesktop_os_release().get("VERSION_CODENAME", "")
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", f"Release: {release}"]
    archives = _run(query, folder).split()
    if not archives:
        raise Failure("cross builds need Debian's source packages, and apt has no archive for this release")
    return f"deb-src {archives[0]} {release} main\n"


def sources() -> Path:
    """Holds each package, unpacked and patched, under its name."""

    def fill(folder: Path) -> None:
        state = folder / "apt"
        (state / "lists/partial").mkdir(parents=True)
        (state / "sources.list").write_text(_archive_of_this_release(state))
        settings = [f"Dir::State={state}", f"Dir::Cache={state}", "Dir::State::status=/dev/null"]
        settings += [f"Dir::Etc::sourcelist={state}/sources.list", "Dir::Etc::sourceparts=-"]
        apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
        _run([*apt, "update"], state)
        _run([*apt, "source", *PACKAGES], state)
        for package in PACKAGES:
            next(state.glob(f"{package}-*/")).rename(folder / package)
        shutil.rmtree(state)

    return cache.entry("source-packages", list(PACKAGES), [], fill)


class _Build:
    def __init__(self, toolchain: Toolchain, root: Path) -> None:
        self.toolchain = toolchain
        self.sources = sources()
        self.include, self.lib, self.scratch = root / "usr/include", root / "usr/lib", root / "scratch"
        for folder in self.include, self.lib, self.scratch:
            folder.mkdir(parents=True)

    def folder(self, name: str) -> Path:
        (self.scratch / name).mkdir(exist_ok=True)
        return self.scratch / name

    def install_headers(self, headers: Iterable[Path], folder: str = ".") -> None:
        (self.include / folder).mkdir(exist_ok=True)
        for header in headers:
            shutil.copy(header, self.include / folder)

    def archive(self, name: str, files: Iterable[Path], options: Sequence[str]) -> None:
        """Compiles libNAME.a from plain C, which takes less time than a project's own configuration."""
        folder, files = self.folder(name), sorted(files)
        objects = [f"{number}-{file.stem}.o" for number, file in enumerate(files)]
        compiler = [*self.toolchain.compiler, *self.toolchain.flags, *options, "-w", "-c"]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda file, made: _run([*compiler, file, "-o", made], folder), files, objects))
        _run([*self.toolchain.archiver, "rcs", self.lib / f"lib{name}.a", *objects], folder)

    def ffi(self) -> None:
        folder, tools = self.folder("ffi"), self.toolchain
        env = {"CC": shlex.join(tools.compiler), "AR": shlex.join(tools.archiver), "RANLIB": "true"}
        env |= {"CFLAGS": shlex.join(tools.flags), "CXX": "no"}
        unwanted = "shared docs builddir dependency-tracking exec-static-tramp raw-api".split()
        configure = self.sources / "libffi/configure"
        _run([configure, f"--host={tools.triple}", *(f"--disable-{it}" for it in unwanted)], folder, env)
        _run(["make", "libffi.la", "ARFLAGS=rcs", "AR_FLAGS=rcs"], folder)
        shutil.copy(folder / ".libs/libffi.a", self.lib)
        self.install_headers((folder / "include").glob("*.h"))

    def json(self) -> None:
        folder, source, tools = self.folder("json-c"), self.sources / "json-c", self.toolchain
        settings = [f"CMAKE_SYSTEM_NAME={tools.system}", f"CMAKE_C_COMPILER={';'.join(tools.compiler)}"]
        settings += [f"CMAKE_C_FLAGS={shlex.join(tools.flags)}", "BUILD_TESTING=OFF", "DISABLE_WERROR=ON"]
        settings += ["DISABLE_THREAD_LOCAL_STORAGE=ON", "DISABLE_EXTRA_LIBS=ON", "BUILD_SHARED_LIBS=OFF"]
        if tools.system == "Darwin":
            settings += ["CMAKE_INSTALL_NAME_TOOL=true", "CMAKE_OSX_SYSROOT="]
        _run(["cmake", "-G", "Ninja", source, *(f"-D{setting}" for setting in settings)], folder)
        files = [file for file in source.glob("*.c") if file.name != "libjson.c"]
        self.archive("json-c", files, ["-D_GNU_SOURCE", f"-I{folder}", f"-I{source}"])
        self.install_headers([*source.glob("*.h"), *folder.glob("json*.h")], "json-c")

    def sodium(self) -> None:
        source = self.sources / "libsodium/src/libsodium"
        self.install_headers([source / "include/sodium.h"])
        self.install_headers((source / "include/sodium").glob("*.h"), "sodium")
        self.install_headers([self.sources / "libsodium/builds/msvc/version.h"], "sodium")
        features = "CONFIGURED SODIUM_STATIC NATIVE_LITTLE_ENDIAN HAVE_TI_MODE HAVE_INLINE_ASM".split()
        features += [] if self.toolchain.system == "Windows" else ["_GNU_SOURCE", "HAVE_PTHREAD"]
        options = [f"-I{source}/include/sodium", f"-I{self.include}/sodium", "-fno-strict-aliasing"]
        # Those for particular processors would be empty.
        files = [it for it in source.rglob("*.c") if not re.search(r"avx|ssse3|sse41|xmm6int", it.name)]
        self.archive("sodium", files, [*options, *(f"-D{feature}=1" for feature in features)])

    def zstd(self) -> None:
        source = self.sources / "libzstd/lib"
        files = [file for part in ("common", "compress", "decompress") for file in source.glob(f"{part}/*.c")]
        self.archive("zstd", files, ["-DZSTD_DISABLE_ASM", "-DZSTD_NO_INLINE", "-DDYNAMIC_BMI2=0"])
        self.install_headers(source.glob("zstd*.h"))


def root(toolchain: Toolchain) -> Path:
    """Holds usr/include, usr/lib and the licences in usr/share/doc, for CMAKE_FIND_ROOT_PATH."""

    def fill(folder: Path) -> None:
        build = _Build(toolchain, folder)
        with ThreadPoolExecutor() as pool:
            for step in [pool.submit(step) for step in (build.ffi, build.json, build.sodium, build.zstd)]:
                step.result()
        build.install_headers([build.sources / "xxhash/xxhash.h"])
        for source, package in PACKAGES.items():
            (folder / "usr/share/doc" / package).mkdir(parents=True)
            shutil.copy(build.sources / source / "debian/copyright", folder / "usr/share/doc" / package)
        shutil.rmtree(build.scratch)

    return cache.entry(f"{toolchain.triple}-libraries", (RECIPE, toolchain), [], fill)
