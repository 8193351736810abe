"""Well-known NuGet packages at work, built by `dotnet build` from the projects in tests/libraries."""

from __future__ import annotations

import functools
import shutil
import xml.etree.ElementTree as ElementTree
from collections.abc import Iterator
from pathlib import Path

from devkit import Failure, cache, dotnet, graft, process
from runner import TESTS, Case, Selection, modes, oracle

FOLDER = TESTS / "libraries"
LIBRARIES = ("json", "protobuf", "messagepack", "yaml", "jint")
EMITTERS = ("mocks", "containers", "mappers", "serializers", "databases")
FAILING_UNIT_TESTS = 3


def build(project: str) -> Path:
    sources = sorted(path for path in (FOLDER / project).iterdir() if path.is_file())

    def fill(folder: Path) -> None:
        (folder / "source").mkdir()
        for path in sources:
            shutil.copy(path, folder / "source")
        command: list[process.Word] = [dotnet.host(), "build", folder / "source", "--output", folder / "app"]
        command += ["--configuration", "Release", "--disable-build-servers", "-p:NuGetAudit=false"]
        process.run(command, timeout=600).require_success(f"{project} does not build")

    return cache.entry(project, dotnet.sdk(), sources, fill) / "app" / f"{project}.dll"


def check_program(project: str, arguments: list[str], mode: modes.Mode, work: Path) -> None:
    program = build(project)
    actual = graft.run("run", *mode.options, program, *arguments, cwd=work, env=mode.env)
    oracle.expect_same(oracle.on_dotnet(program, *arguments), actual)


def outcomes(report: Path) -> list[tuple[str, str, str]]:
    """Each test in an xunit XML report: its name, its result, and why it failed."""
    return sorted(
        (test.attrib["name"], test.attrib["result"], test.findtext("failure/message", ""))
        for test in ElementTree.parse(report).iter("test")
    )


def check_unit_tests(mode: modes.Mode, work: Path) -> None:
    program = build("UnitTests")
    expected = process.run([dotnet.host(), program, "-xml", work / "dotnet.xml"], cwd=work)
    actual = graft.run("run", *mode.options, program, "-xml", work / "graft.xml", cwd=work, env=mode.env)
    if actual.status != expected.status or f"Failed: {FAILING_UNIT_TESTS}," not in actual.stdout:
        raise Failure(
            f"expected {FAILING_UNIT_TESTS} failures, and status {expected.status}: {actual.describe()}"
        )
    wanted, got = outcomes(work / "dotnet.xml"), outcomes(work / "graft.xml")
    if wanted != got:
        raise Failure(f"the reports differ in {sorted(set(wanted) ^ set(got))}")


def cases(_: Selection) -> Iterator[Case]:
    checks = {name: functools.partial(check_program, "Packages", [name]) for name in LIBRARIES}
    checks |= {name: functools.partial(check_program, "Emitters", [name]) for name in EMITTERS}
    checks["resources"] = functools.partial(check_program, "Localized", [])
    checks["xunit"] = functools.partial(check_unit_tests)
    for mode in modes.MODES:
        if not mode.debug and not mode.native and not mode.only:
            for name, check in checks.items():
                yield Case(f"{name}@{mode.name}", functools.partial(check, mode), mode.name == "release")
