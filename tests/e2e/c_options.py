"""The options that an engine's own build may give the generated C. Those that are harmless are test modes."""

import platform
import re
from pathlib import Path

from devkit import graft, process

from ._helpers import scenario

# Each with the compilers that have it, and what the error must advise.
HARMFUL = [
    ("-ffast-math", "gcc clang", "add -fno-fast-math"),
    ("-ffinite-math-only", "gcc clang", "add -fno-fast-math"),
    ("-fsingle-precision-constant", "gcc", "without -fsingle-precision-constant"),
    ("-fshort-enums", "gcc clang", "without -fshort-enums"),
    ("-fpack-struct", "gcc clang", "-fpack-struct"),
    ("-fsanitize=safe-stack", "clang", "without -fsanitize=safe-stack"),
]
HARMFUL_ON = {
    "x86_64": [
        ("-fno-signed-zeros", "gcc clang", "add -fno-fast-math"),
        ("-freciprocal-math", "gcc clang", "add -fno-fast-math"),
        ("-mfpmath=387", "gcc", "without -mfpmath=387"),
    ],
    "aarch64": [("-mstrict-align", "gcc clang", "without -mstrict-align")],
}


def emit(work: Path) -> Path:
    program = scenario("modules/Lambdas")
    graft.run("aot", "--emit-c", work, "--name", "game", program).require_success("graft aot")
    return work / "game_thunks.c"


def test_harmful_options_stop_the_build(work: Path) -> None:
    source = emit(work)
    for option, compilers, advice in HARMFUL + HARMFUL_ON[platform.machine()]:
        for compiler in compilers.split():
            result = process.run([compiler, option, "-fsyntax-only", source])
            assert result.status != 0 and advice in result.stderr, f"{compiler} {option}: {result.describe()}"
    for compiler in "gcc", "clang":
        advised = process.run([compiler, "-ffast-math", "-fno-fast-math", "-fsyntax-only", source])
        advised.require_success(compiler)


def test_either_assembly_syntax_gives_the_same_code(work: Path) -> None:
    if platform.machine() != "x86_64":
        return
    emit(work)
    source, output = work / "estimate.c", work / "estimate.o"
    source.write_text(
        '#include "graft_native.h"\n'
        "base_simd estimate(base_simd a, base_simd b) { return base_simd_multiply_add(a, a, b); }\n"
    )

    def compiled(syntax: str) -> str:
        process.run(["gcc", "-O2", f"-masm={syntax}", "-c", "-o", output, source]).require_success(syntax)
        return process.run(["objdump", "-d", output]).require_success("objdump").stdout

    assert compiled("intel") == compiled("att")


def test_address_sanitizer_leaves_variables_on_the_stack(work: Path) -> None:
    emit(work)
    sources = sorted(
        set(work.glob("*.c")) - {work / "game_stamp.c", work / "game_module.c"},
        key=lambda path: path.stat().st_size,
    )
    for compiler in "gcc", "clang":
        for source in sources[0], work / "game_thunks.c":
            result = process.run([compiler, "-fsanitize=address", "-S", "-o", "-", source])
            result.require_success(compiler)
            labels = re.split(r"^(\w+):", result.stdout, flags=re.MULTILINE)
            moved = [name for name, code in zip(labels[1::2], labels[2::2]) if "__asan_stack_malloc" in code]
            # The helpers for vectors hold only numbers.
            assert all(name.startswith("base_simd_") for name in moved), f"{compiler} {source.name}: {moved}"
