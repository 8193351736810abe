"""Small C programs and libraries that the tools build for themselves."""

from __future__ import annotations

from pathlib import Path

from . import cache, process


def compile_c(source: Path, *, library: bool = False, compiler: str = "cc") -> Path:
    """Returns the cached program, or libNAME.so. For Windows they are NAME.exe and NAME.dll."""
    libraries = []
    if "mingw" in compiler:
        name = source.stem + (".dll" if library else ".exe")
        options = [*compiler.split(), "-O2", "-pthread", "-static", *(["-shared"] if library else [])]
        libraries = ["-lole32"]
    else:
        name = f"lib{source.stem}.so" if library else source.stem
        options = [*compiler.split(), "-O2", "-pthread", *(["-shared", "-fPIC"] if library else [])]

    def fill(folder: Path) -> None:
        process.run([*options, "-o", folder / name, source, *libraries]).require_success(f"cc {source.name}")

    return cache.entry(name, options, [source], fill) / name


def no_jit_launcher() -> Path:
    return compile_c(Path(__file__).with_name("nojit.c"))
