"""What can be checked of macOS and iOS on Linux.

Any build checks the calling convention and the class library. One for ARM64 also runs Clang's code for Apple
under qemu-user, and those of `make check-apple` look at the files that they have made.
"""

from __future__ import annotations

import functools
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from devkit import ROOT, apple, arm64, cache, dotnet, graft, process, runtime_pack
from devkit.process import Word
from runner import TESTS, Case, Selection, signatures

SIGNATURES = 80
TRIPLES = {"osx-arm64": "arm64-apple-macos12", "linux-arm64": "aarch64-linux-gnu"}
# An app on iOS may not call these, or they are there and always fail.
NOT_ON_IOS = re.compile(r"_(v?fork|exec[lv]\w*|posix_spawn\w*|system|popen|sem_init|ptrace|syscall)")


def output_of(*command: Word, cwd: Path | None = None, env: process.Environment | None = None) -> str:
    return process.run(command, cwd=cwd, env=env, timeout=900).require_success(str(command[0])).stdout


# ---- The calling convention ----


@functools.cache
def sources() -> signatures.Sources:
    return signatures.generate(1, SIGNATURES, "signatures")


def program() -> Path:
    return dotnet.compile_cs(cache.text_file("Signatures.cs", sources().program))


def register_of(operand: str) -> str:
    return ("x" if operand[0] in "wx" else "v") + str(re.findall(r"\d+", operand)[0])


def source_of(result: str, code: str) -> str:
    """Where a function that only moves and loads got this register from."""
    origins: dict[str, str] = {}
    for target, memory, source, offset in re.findall(
        r"^\t[a-z][\w.]*\t([\w.]+), (\[?)([\w.]+)(?:, #(\d+))?", code, re.MULTILINE
    ):
        origin = (
            f"sp+{offset or 0}" if source == "sp" else origins.get(register_of(source), register_of(source))
        )
        origins[register_of(target)] = f"*{origin}" if memory and source != "sp" else origin
    return origins.get(result, result)


def arguments_lie_where_clang_reads_them(target: str, _work: Path) -> None:
    probes = cache.text_file("probes.c", sources().probes)
    listing = output_of("clang", f"--target={TRIPLES[target]}", "-O1", "-S", "-o", "-", probes)
    clangs: list[list[str]] = [[] for _ in range(SIGNATURES)]
    for index, result, code in re.findall(r"^_?take(\d+)_\d+_(\w0):(.*?)\tret", listing, re.M | re.DOTALL):
        clangs[int(index)].append(source_of(result, code))
    every = {place for places in clangs for place in places}
    assert {"x7", "v7", "*x0", "*sp+8"} <= every and ("sp+9" in every) == (target == "osx-arm64"), every

    framework = runtime_pack.framework(dotnet.framework().name, target)
    grafts = output_of(graft.product("tests/argument_places"), target, framework, program(), str(SIGNATURES))
    for index, (line, wanted) in enumerate(zip(grafts.splitlines(), clangs, strict=True)):
        assert line.split() == wanted, f"take{index} of {probes}:\nGraft: {line.split()}\nClang: {wanted}"


def machine_code_calls_and_is_called(work: Path) -> None:
    """The instructions that Clang makes for macOS, wrapped in a library for Linux."""
    options = [f"--target={TRIPLES['osx-arm64']}", "-O1", "-fno-stack-protector", "-fno-vectorize"]
    library = cache.text_file("signatures.c", sources().library)
    output_of("clang", *options, "-fno-slp-vectorize", "-c", library, "-o", work / "apple.o")
    assert "[__text]" not in output_of("llvm-objdump", "--reloc", work / "apple.o"), "it cannot be moved"
    output_of("llvm-objcopy", "--dump-section=__TEXT,__text=code", "apple.o", cwd=work)
    lines = [".text", ".balign 16", 'code: .incbin "code"']
    for offset, name in re.findall(r"^(\w+) T _(\w+)", output_of("llvm-nm", work / "apple.o"), re.MULTILINE):
        lines += [f".globl {name}", f".type {name}, %function", f".set {name}, code + 0x{offset}"]
    (work / "wrapped.s").write_text("\n".join([*lines, ""]))
    output_of(arm64.COMPILER, "-shared", "wrapped.s", "-o", "libsignatures.so", cwd=work)
    app = shutil.copy(program(), work)

    def run(tool: str) -> process.Result:
        command = [*arm64.emulator(), graft.product(tool), "run", app]
        return process.run(command, env=graft.environment(), timeout=900)

    result = run("graft-apple-calls")
    assert result.stdout == f"{2 * SIGNATURES}\n", result.describe()
    assert run("graft").stdout != result.stdout, "the two conventions do not differ in these calls"


# ---- The class library ----


def every_internal_call_has_a_routine(_work: Path) -> None:
    env = {"GRAFT_TEST_FRAMEWORK": str(apple.framework())}
    output_of(graft.product("tests/routines_test"), "--runtime", "osx-arm64", env=env)


def the_class_library_runs_on_linux(work: Path) -> None:
    """Its IL, over this machine's libSystem.Native."""
    for file in *apple.framework().glob("*.dll"), *graft.framework().glob("libSystem.*"):
        (work / file.name).symlink_to(file)
    app = dotnet.compile_cs(TESTS / "scenarios/cross/Apple.cs")
    result = graft.run("run", "--no-aot", "--framework", work, app)
    assert result.stdout == "macOS: True\n42\nPlatformNotSupportedException\n", result.describe()


# ---- In a build for macOS or iOS ----


def is_for_ios() -> bool:
    return graft.runtime_identifier() == "ios-arm64"


def symbols(option: str, file: Path) -> set[str]:
    listing = output_of("llvm-nm", "--extern-only", "--just-symbol-name", option, file)
    return {name for name in listing.split() if name.startswith("_")}


def expect_loadable(file: Path) -> None:
    """As far as its headers and instructions tell."""
    headers = output_of("llvm-objdump", "--macho", "--private-headers", file)
    assert f"platform {'ios' if is_for_ios() else 'macos'}\n" in headers, f"{file} is for another system"
    for name in re.findall(r"^ +(?:name|path) (.*) \(offset", headers, re.MULTILINE):
        is_found = name.startswith(("@rpath/", "@loader_path", "/usr/lib/", "/System/"))
        assert is_found and not name.endswith(".tmp"), f"{file} names {name}"
    signature = re.search(r"LC_CODE_SIGNATURE\n.*\n *dataoff (\d+)\n *datasize (\d+)", headers)
    assert signature or is_for_ios(), f"{file} is not signed"
    assert not signature or int(signature[1]) + int(signature[2]) == file.stat().st_size, f"{file} goes on"
    code = output_of("llvm-objdump", "--disassemble", "--no-show-raw-insn", file)
    assert "\tret" in code and not re.search(r"\b[wx]18\b", code), f"{file} uses x18, which is the system's"


def libraries_export_only_the_api(_work: Path) -> None:
    for header, stem in ("graft.h", "libgraft"), ("graft_updates.h", "libgraft-updates"):
        text = (ROOT / "include" / header).read_text()
        declared = {
            f"_{name}" for name in re.findall(r"^GRAFT_API\b[^;(]*\b(graft_\w+)\(", text, re.MULTILINE)
        }
        for suffix in ".a", ".dylib":
            exported = symbols("--defined-only", graft.product(stem + suffix))
            assert declared and exported == declared, f"{stem}{suffix}: {sorted(exported ^ declared)}"
    assert "_hostfxr_get_runtime_delegate" in symbols("--defined-only", graft.product("libgraft-host.dylib"))


def libraries_need_nothing_that_ios_forbids(_work: Path) -> None:
    needed = set().union(*(symbols("--undefined-only", it) for it in graft.BUILD.glob("libgraft*.dylib")))
    assert "_mmap" in needed and not (forbidden := set(filter(NOT_ON_IOS.fullmatch, needed))), forbidden


def what_was_built_can_be_loaded(_work: Path) -> None:
    for name in "libgraft.dylib", "libgraft-host.dylib", "graft-framework.dylib":
        expect_loadable(graft.product(name))
    if not is_for_ios():
        host = graft.product("examples/linked/linked")
        expect_loadable(host)
        assert "_graft_native_game" in output_of("llvm-nm", host).split()


def make_for_the_build(command: str, *words: Word, env: process.Environment) -> process.Result:
    target = [
        "-r",
        graft.runtime_identifier(),
        "--graft",
        str(graft.BUILD),
        "--framework",
        str(apple.framework()),
    ]
    app = dotnet.compile_cs(TESTS / "scenarios/cross/Shapes.cs")
    tool = graft.setting("GRAFT_HOST_TOOL")
    return process.run([tool, command, *target, *words, app], env={"CFLAGS": "-O0", **env}, timeout=900)


def a_folder_is_published(work: Path) -> None:
    made = make_for_the_build("publish", "-o", work, env={"CC": graft.setting("CMAKE_C_COMPILER")})
    assert (made.status, made.stderr.count("warning")) == (0, is_for_ios()), made.describe()
    for file in work / "Shapes.graft.dylib", work / "graft-framework.dylib":
        expect_loadable(file)
    assert any(work.glob("shared/*/*/System.Private.CoreLib.dll"))
    assert any(work.glob("shared/*/*/libSystem.Native.dylib")) != is_for_ios()
    assert os.access(work / "Shapes", os.X_OK) != is_for_ios()
    if not is_for_ios():
        expect_loadable(work / "Shapes")


def the_other_systems_compiler_is_refused(work: Path) -> None:
    other = apple.tools() / ("macos-clang" if is_for_ios() else "ios-clang")
    made = make_for_the_build("aot", "-o", work / "m.dylib", env={"CC": str(other)})
    assert made.status and f"module is for {graft.runtime_identifier()}" in made.stderr, made.describe()


def zig_makes_a_module(work: Path) -> None:
    env = {"CC": "", "PATH": f"{os.environ['PATH']}:{apple.packages()}/bin"}
    made = make_for_the_build("aot", "-o", work / "m.dylib", env=env)
    assert not made.status and "warning" not in made.stderr, made.describe()
    expect_loadable(work / "m.dylib")
    assert symbols("--defined-only", work / "m.dylib") >= {"_graft_shared_module"}
    assert "ubsan" not in output_of("llvm-nm", work / "m.dylib")


def cases(_: Selection) -> Iterator[Case]:
    if graft.runtime_identifier() in ("osx-arm64", "ios-arm64"):
        checks = [libraries_export_only_the_api, what_was_built_can_be_loaded, a_folder_is_published]
        checks += [the_other_systems_compiler_is_refused]
        checks += [libraries_need_nothing_that_ios_forbids if is_for_ios() else zig_makes_a_module]
    elif graft.is_cross_built():
        checks = [machine_code_calls_and_is_called] if graft.is_emulated() else []
    else:
        checks = [every_internal_call_has_a_routine, the_class_library_runs_on_linux]
        # The second shows that Clang's code is read rightly, on a convention that does run.
        for target in TRIPLES:
            check = functools.partial(arguments_lie_where_clang_reads_them, target)
            yield Case(f"arguments_lie_where_clang_reads_them/{target}", check)
    yield from (Case(check.__name__, check) for check in checks)
