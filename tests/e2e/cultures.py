"""Cultures come from ICU where it is installed, and only the invariant one exists where it is not."""

from pathlib import Path

from devkit import graft, native
from devkit.process import Result
from runner import oracle

from ._helpers import SCENARIOS, copy_app, scenario

# Containers often turn this on.
NOT_INVARIANT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "0"}


def test_with_icu(work):
    program = scenario("cultures/Cultures")
    expected = oracle.on_dotnet(program, env=NOT_INVARIANT)
    oracle.expect_same(expected, graft.run("run", program, env=NOT_INVARIANT))


def without_icu(work: Path, word: str, settings: dict[str, bool] | None = None, **env: str) -> Result:
    hider = native.compile_c(SCENARIOS / "cultures/hide_icu.c", library=True)
    app = copy_app(scenario("cultures/WithoutIcu"), work, configProperties=settings)
    env = {
        **NOT_INVARIANT,
        "LD_PRELOAD": str(hider),
        "LC_ALL": "",
        "LC_MESSAGES": "",
        "LANG": "C.UTF-8",
        **env,
    }
    return graft.run("run", app, word, env=env).require_success("WithoutIcu")


def test_without_icu_a_named_culture_is_refused(work: Path) -> None:
    for settings in None, {"System.Globalization.PredefinedCulturesOnly": False}:
        lines = without_icu(work, "named", settings).stdout.splitlines()
        assert len(lines) == 8 and all(line.endswith("refused for ICU") for line in lines), lines


def test_without_icu_the_rest_runs(work: Path) -> None:
    for locale in "C.UTF-8", "en_US.UTF-8", "":
        result = without_icu(work, "current", LANG=locale)
        assert (result.stdout, result.stderr) == ("[] True 1,234.5 1.50 150\n", ""), result


def test_without_icu_a_decimal_comma_is_not_misread(work: Path) -> None:
    for variable in "LANG", "LC_ALL":
        result = without_icu(work, "current", None, **{variable: "de_DE.UTF-8"})
        assert result.stdout == "[] True 1234.5 1.50 FormatException\n", result
        assert result.stderr.count("ICU") == 1 and "de_DE" in result.stderr, result

    chosen = without_icu(work, "current", LANG="de_DE", DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1")
    assert (chosen.stdout, chosen.stderr) == ("[] True 1,234.5 1.50 150\n", ""), chosen
