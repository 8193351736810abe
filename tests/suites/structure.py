"""Rules about the source tree and the libraries that no compiler checks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from devkit import ROOT, Failure, graft, process
from runner import Case, Selection, compared_names

# The folders within modules, as docs/architecture.md describes them.
SUBJECTS = {
    "base": "simd os os/common os/posix os/linux os/musl os/android os/darwin os/windows",
    "gc": "heap cycle pacing checks",
    "vm": "loader types objects threads exceptions",
    "compiler": "importer importer/vectors",
    "transform": "values inline",
    "interpreter": "lower run fused",
    "interop": "conventions",
    "aot": "excerpt profile",
    "jit": "lower allocate emit x64 arm64 run",
    "corelib": "runtime reflection emit threading hosting fast_paths",
    "debug": "protocol values control server profile",
    "update": "patch patch/plan patch/identity patch/state unload channel",
}
MOST_SUBJECTS = 30  # In one folder. A source and its header are one.
# The folders that may include each of these.
PRIVATE_HEADERS = {
    "vm/loader/loader.h": ["src/vm/loader"],
    "vm/types/construction.h": ["src/vm/loader", "src/vm/types"],
}

# The only places that may know the machine otherwise than through a base_target.
MACHINE_SPECIFIC = (
    "src/base/os/",
    "src/base/machine.h",
    "src/base/target.",
    "src/base/compiler.h",  # These spell single instructions.
    "src/base/simd/",
    "src/interop/conventions/",
)
# It checks the options of an engine's compiler, one of which only this processor has.
KNOWN_ELSEWHERE = {"src/aot/prelude_options.h": {"__aarch64__", "__ARM_FEATURE_UNALIGNED"}}
MACHINE_MACRO = re.compile(
    r"\b(__(x86_64|amd64|i386|aarch64|arm|ARM|riscv|wasm|SSE|AVX|FMA|builtin_ia32|linux|unix|APPLE|MACH"
    r"|ANDROID|FreeBSD|EMSCRIPTEN|MINGW|GLIBC|ELF|ENVIRONMENT)\w*|_WIN(32|64)|_M_(X64|AMD64|ARM64)"
    r"|TARGET_OS_\w+)\b"
)
MACHINE_STRING = re.compile(r'\b(linux|unix|osx|ios|android|win)-|\.(so|dylib)\b|^"lib"$|^"(x64|arm64)"$')
# C11's own, less signal.h and threads.h; strings.h, which every system has; and those of Graft's libraries.
PORTABLE_HEADER = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|math|setjmp|std[a-z]+|strings?|time|ffi|xxhash)\.h"
    r"|(sodium|zstd|zstd_errors)\.h"
    r"|(json-c|sanitizer)/.*"
)


def included_by(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include ["<]([^">]*)[">]', path.read_text(), re.MULTILINE)


NOT_THE_FRAMEWORKS = {
    # ECMA-335 gives these names to members of any delegate, array or finalizable class.
    *"Invoke BeginInvoke EndInvoke Set Finalize".split(),
    # The C# compiler's, Graft's own, and those of assemblies.
    *"Main DisplayClass AnonymousType <PrivateImplementationDetails>".split(),
    *"Graft FormerNameAttribute System. System.Private.CoreLib".split(),
    # The values of rollForward in a runtimeconfig.json.
    *"Disable LatestPatch Minor LatestMinor Major LatestMajor".split(),
    # What follows "op_" in any operator's name.
    *"Addition Subtraction Multiply Division Modulus Increment Decrement UnaryPlus UnaryNegation".split(),
    *"BitwiseAnd BitwiseOr ExclusiveOr OnesComplement LogicalNot LeftShift RightShift".split(),
    *"Implicit Explicit Equality Inequality LessThan LessThanOrEqual GreaterThan GreaterThanOrEqual".split(),
}


def cmake_list(name: str) -> list[str]:
    found = re.search(rf"set\({name} ([^)]*)\)", (ROOT / "cmake/Runtime.cmake").read_text())
    assert found, f"cmake/Runtime.cmake does not set {name}"
    return found[1].split()


def includes_follow_module_order(_work: Path) -> None:
    modules, tool_only = cmake_list("GRAFT_MODULES"), cmake_list("GRAFT_TOOL_ONLY_MODULES")
    faults = []
    for path in sorted((ROOT / "src").rglob("*.*")):
        place = path.relative_to(ROOT)
        module = place.parts[1]
        if module not in modules:
            faults.append(f"{place} is in no module")
            continue
        allowed = {module, *modules[: modules.index(module)]}
        if module not in tool_only:
            allowed -= set(tool_only)
        for header in re.findall(r'^\s*#\s*include "([^"]*/[^"]*)"', path.read_text(), re.MULTILINE):
            if header.split("/")[0] not in allowed:
                faults.append(f"{place} may not include {header}")
    if faults:
        raise Failure("\n".join(faults))


def private_headers_stay_private(_work: Path) -> None:
    for header in PRIVATE_HEADERS:
        assert (ROOT / "src" / header).exists(), f"there is no src/{header}"
    faults = [
        f"{path.relative_to(ROOT)} may not include {header}"
        for folder in ("src", "cli", "tests")
        for path in sorted((ROOT / folder).rglob("*.[ch]"))
        for header in included_by(path)
        if header in PRIVATE_HEADERS and str(path.parent.relative_to(ROOT)) not in PRIVATE_HEADERS[header]
    ]
    if faults:
        raise Failure("\n".join(faults))


def cli_sees_only_two_headers(_work: Path) -> None:
    own = sorted((ROOT / "cli").iterdir())
    standard = {f"{name}.h" for name in "errno limits stdarg stdio stdlib string".split()}
    allowed = {"graft.h", "tools/tools.h", *standard, *(path.name for path in own)}
    for path in own:
        others = set(included_by(path)) - allowed
        assert not others, f"cli/{path.name} may not include {sorted(others)}"
    assert included_by(ROOT / "src/tools/tools.h") == ["graft.h"], "tools.h may include only graft.h"


def tools_leave_printing_to_cli(_work: Path) -> None:
    for path in sorted((ROOT / "src/tools").iterdir()):
        assert "stdio.h" not in included_by(path), f"src/tools/{path.name} must report to the listener"


def modules_keep_their_subjects(_work: Path) -> None:
    for module, subjects in SUBJECTS.items():
        folder = ROOT / "src" / module
        found = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_dir()}
        assert found == set(subjects.split()), f"src/{module} has the folders {sorted(found)}"
    for folder in filter(Path.is_dir, (ROOT / "src").rglob("*")):
        count = len({path.stem for path in folder.iterdir() if path.is_file()})
        assert (
            count <= MOST_SUBJECTS
        ), f"{folder.relative_to(ROOT)} has {count} subjects: group them in folders"


def machine_knowledge_in(source: str) -> Iterator[str]:
    tokens = r"""/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\])+'|"(?:\\.|[^"\\])*"|#\s*include\s*<[^>]*>|\w+"""
    for token in re.findall(tokens, source, re.DOTALL):
        if token.startswith("#"):
            if not PORTABLE_HEADER.fullmatch(token[token.index("<") + 1 : -1]):
                yield token
        elif MACHINE_STRING.search(token) if token.startswith('"') else MACHINE_MACRO.fullmatch(token):
            yield token


def only_ports_know_the_machine(_work: Path) -> None:
    sample = '#include <math.h>\n#include <unistd.h>\n#if __linux__ /* __APPLE__ */\n"%s.so" "some"'
    assert list(machine_knowledge_in(sample)) == ["#include <unistd.h>", "__linux__", '"%s.so"']
    faults = []
    for path in sorted([*(ROOT / "src").rglob("*.*"), *(ROOT / "cli").rglob("*.*")]):
        place = path.relative_to(ROOT).as_posix()
        if path.suffix in (".c", ".h", ".inc", ".def") and not place.startswith(MACHINE_SPECIFIC):
            found = set(machine_knowledge_in(path.read_text())) - KNOWN_ELSEWHERE.get(place, set())
            faults += [f"{place} has {token}" for token in sorted(found)]
    if faults:
        raise Failure("\n".join([*faults, "Ask base/target.h, or call base/os: see docs/porting.md"]))


def only_the_manifest_compares_framework_names(_work: Path) -> None:
    faults = [
        f"{path.relative_to(ROOT)} compares {name}: give it a role or a list in src/manifest"
        for folder in ("src", "cli")
        for path in sorted((ROOT / folder).rglob("*.*"))
        if path.suffix in (".c", ".h", ".inc") and path.parent != ROOT / "src/manifest"
        for name in sorted(compared_names.in_source(path.read_text()) - NOT_THE_FRAMEWORKS)
    ]
    if faults:
        raise Failure("\n".join(faults))


def compared_names_are_found(_work: Path) -> None:
    for source in (
        'return strcmp(method->name, "Wait") == 0;',
        '#define WAIT "Wait"\nreturn !strncmp(name_of(method), WAIT, 4);',
        'const char *const names[] = {"Wait"}; return strcmp(name, names[i]) == 0;',
        'static bool is(const char *name)\n{\n    return !strcmp(own, name);\n}\nreturn is("Wait");',
    ):
        assert compared_names.in_source(source) == {"Wait"}, source
    assert not compared_names.in_source('/* strcmp(a, "Wait") */ find(class, "Wait"); strcmp(a, ".ctor");')


def binary_utility(name: str, *words: process.Word) -> str:
    """The output of the build's own nm or objdump, which knows its machine."""
    return process.run([graft.setting(f"CMAKE_{name.upper()}"), *words]).require_success(name).stdout


def exports_only(header_name: str, stem: str) -> None:
    header = (ROOT / "include" / header_name).read_text()
    declared = set(re.findall(r"^GRAFT_API\b[^;(]*\b(graft_\w+)\(", header, re.MULTILINE))
    assert declared, f"no function was found in {header_name}"
    for library, visible in (f"{stem}.so", "--dynamic"), (f"{stem}.a", "--extern-only"):
        listing = binary_utility("nm", visible, "--defined-only", graft.product(library))
        exported = set(re.findall(r"^[0-9a-f]+ \w (\S+)", listing, re.MULTILINE))
        assert exported == declared, f"{library} lacks {declared - exported}, and adds {exported - declared}"


def libraries_export_only_the_api(_work: Path) -> None:
    exports_only("graft.h", "libgraft")
    exports_only("graft_updates.h", "libgraft-updates")


def only_the_update_library_needs_sodium_and_zstd(_work: Path) -> None:
    for library, needs_them in ("libgraft.a", False), ("libgraft-updates.a", True):
        listing = binary_utility("nm", graft.product(library))
        for symbol in "crypto_sign_verify_detached", "ZSTD_decompressDCtx":
            assert (symbol in listing) == needs_them, f"{library} and {symbol}"
        assert "ZSTD_compress" not in listing, f"{library} has the writer of updates"


def handlers_keep_their_tail_calls(_work: Path) -> None:
    """A handler that returns has called the next one, and would overflow the C stack in a long loop."""
    machine = (ROOT / "src/interpreter/run/machine.h").read_text()
    slow = set(re.findall(r"\w+", " ".join(re.findall(r"^interp_handler (.*);", machine, re.MULTILINE))))
    objects = sorted((graft.BUILD / "CMakeFiles/graft_interpreter.dir").rglob("handlers*.o"))
    listing = binary_utility("objdump", "--disassemble", "--no-show-raw-insn", *objects)
    returning, seen = set(), set()
    for symbol, code in re.findall(r"^[0-9a-f]+ <(\S+)>:\n((?:.+\n)*)", listing, re.MULTILINE):
        name = symbol.partition(".")[0]  # GCC moves rare paths to NAME.cold.
        if name.startswith("handle_") or name in slow:
            seen.add(name)
            if re.search(r"\t(repz )?retq?\b", code):
                returning.add(name)
    assert slow < seen, f"not found: {slow - seen}"
    assert returning == {"interp_exit"}, f"these return: {sorted(returning)}"


def cases(_: Selection) -> Iterator[Case]:
    checks = [includes_follow_module_order, modules_keep_their_subjects, libraries_export_only_the_api]
    checks += [
        cli_sees_only_two_headers,
        tools_leave_printing_to_cli,
        private_headers_stay_private,
        only_ports_know_the_machine,
        only_the_update_library_needs_sodium_and_zstd,
    ]
    checks += [only_the_manifest_compares_framework_names, compared_names_are_found]
    if not graft.is_configured() or graft.setting("GRAFT_PORTABLE_DISPATCH") == "OFF":
        checks.append(handlers_keep_their_tail_calls)
    for check in checks:
        yield Case(check.__name__, check)
