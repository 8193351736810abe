"""Rules about the source tree and the libraries that no compiler checks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from devkit import ROOT, Failure, graft, process
from runner import Case, Selection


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


def shared_library_exports_only_the_api(_work: Path) -> None:
    listing = process.run(["nm", "--dynamic", "--defined-only", graft.product("libgraft.so")])
    exported = {line.split()[-1] for line in listing.require_success("nm").stdout.splitlines()}
    header = (ROOT / "include/graft.h").read_text()
    declared = set(re.findall(r"^GRAFT_API\b[^;(]*\b(graft_\w+)\(", header, re.MULTILINE))
    assert declared, "no function was found in graft.h"
    assert exported == declared, f"missing: {declared - exported}; undeclared: {exported - declared}"


def cases(_: Selection) -> Iterator[Case]:
    for check in includes_follow_module_order, shared_library_exports_only_the_api:
        yield Case(check.__name__, check)
