"""Rules about the source tree and the libraries that no compiler checks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from devkit import ROOT, Failure, graft, process
from runner import Case, Selection

# The folders within modules, as docs/architecture.md describes them.
SUBJECTS = {
    "base": "os os/posix os/linux",
    "vm": "loader types objects threads exceptions",
    "compiler": "importer",
    "transform": "values inline",
    "interpreter": "lower run fused",
    "corelib": "runtime reflection emit threading hosting fast_paths",
    "update": "patch patch/plan patch/identity patch/state unload",
}
MOST_SUBJECTS = 30  # In one folder. A source and its header are one.
# The folders that may include each of these.
PRIVATE_HEADERS = {
    "vm/loader/loader.h": ["src/vm/loader"],
    "vm/types/construction.h": ["src/vm/loader", "src/vm/types"],
}


def included_by(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include ["<]([^">]*)[">]', path.read_text(), re.MULTILINE)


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
        allowed = {module, *modules[: modules.index(module)]} - (set(tool_only) - {module})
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


def binary_utility(name: str, *words: process.Word) -> str:
    """The output of the build's own nm or objdump, which knows its machine."""
    return process.run([graft.setting(f"CMAKE_{name.upper()}"), *words]).require_success(name).stdout


def libraries_export_only_the_api(_work: Path) -> None:
    header = (ROOT / "include/graft.h").read_text()
    declared = set(re.findall(r"^GRAFT_API\b[^;(]*\b(graft_\w+)\(", header, re.MULTILINE))
    assert declared, "no function was found in graft.h"
    for library, visible in ("libgraft.so", "--dynamic"), ("libgraft.a", "--extern-only"):
        listing = binary_utility("nm", visible, "--defined-only", graft.product(library))
        exported = set(re.findall(r"^[0-9a-f]+ \w (\S+)", listing, re.MULTILINE))
        assert exported == declared, f"{library} lacks {declared - exported}, and adds {exported - declared}"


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
    checks += [private_headers_stay_private]
    if not graft.is_configured() or graft.setting("GRAFT_PORTABLE_DISPATCH") == "OFF":
        checks.append(handlers_keep_their_tail_calls)
    for check in checks:
        yield Case(check.__name__, check)
