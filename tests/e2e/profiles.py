"""What `graft aot` makes of the counts in --stats, and of the framework's own profile."""

from __future__ import annotations

import json
import random
import re
from pathlib import Path
from typing import Any

from devkit import graft

from ._helpers import interpreted_methods, names_in, scenario


def emit(work: Path, *words: str | Path) -> dict[str, str]:
    """The C of each method, by its name."""
    graft.run("aot", "--emit-c", work / "c", *words).require_success("graft aot")
    text = "".join(path.read_text() for path in (work / "c").glob("*.c"))
    return dict(re.findall(r'^/\* "(.*?)" \*/$(.*?)^}', text, re.MULTILINE | re.DOTALL))


def take_profile(work: Path, tier: str = "--tier=profile") -> dict[str, Any]:
    methods = interpreted_methods(work, scenario("modules/Profiled"), options=[tier, "--tier-delay=0"])
    (work / "stats.json").replace(work / "profile.json")
    return {entry["body"]: entry.get("profile") for entry in methods}


def test_statistics_count_blocks_and_targets(work: Path) -> None:
    total = take_profile(work)["Profiled!Profiled::Total"]
    assert total["calls"] == 1000 and [count for _, count in total["blocks"]][:2] == [
        3000,
        4000,
    ], total
    assert [(site["calls"], site.get("classes"), site.get("methods")) for site in total["sites"]] == [
        (3000, [["Profiled!Square", 3000]], None),
        (3000, None, [["Profiled!Profiled+<>c::<Main>b__5_0", 3000]]),
    ], total


def test_the_usual_targets_are_inlined(work: Path) -> None:
    program = scenario("modules/Profiled")
    plain = emit(work, program)
    assert "710001" not in plain["Profiled::Total"] and "720001" not in plain["Profiled::Shared<$0>"]
    for tier in "--tier=profile", "--tier-threshold=50":
        take_profile(work, tier)
        code = emit(work, "--profile", work / "profile.json", program)
        total = code["Profiled::Total"]
        assert "710001" in total and "740001" in total and "710002" not in total, total
        assert "720001" in code["Profiled::Shared<$0>"]


def test_other_targets_than_the_profile_saw(work: Path) -> None:
    program = scenario("modules/Profiled")
    take_profile(work)
    module = graft.build_module(work, "--profile", work / "profile.json", program)
    for arguments in (), ("other",):
        assert not names_in(
            "Profiled",
            interpreted_methods(work, program, *arguments, options=["--aot", module]),
        )


def test_a_stale_or_malformed_profile_is_passed_over(work: Path) -> None:
    total = take_profile(work)["Profiled!Profiled::Total"]
    offset = total["sites"][0]["offset"]
    strangers = [[name, 3000] for name in ("System.String", "Profiled!IShape", "Gone!Class", "_", "[")]
    for change in (
        {"il_bytes": total["il_bytes"] + 1},
        {"sites": [{"offset": offset, "calls": 1, "classes": strangers}]},
        {
            "calls": -1,
            "blocks": [[9, 1e30], 7, [2], None],
            "sites": [3, {"offset": offset, "classes": [1, [2]]}],
        },
    ):
        entry = {"body": "Profiled!Profiled::Total", "profile": total | change}
        (work / "profile.json").write_text(json.dumps({"version": 1, "interpreted": [entry]}))
        code = emit(work, "--profile", work / "profile.json", scenario("modules/Profiled"))
        assert "710001" not in code["Profiled::Total"], change


def test_a_scrambled_profile_changes_no_result(work: Path) -> None:
    program = scenario("modules/Profiled")
    profiles = {body: profile for body, profile in take_profile(work).items() if profile}
    own = [body for body in profiles if "Profiled!" in body]
    methods = [
        *own,
        "System.Object::ToString",
        "System.Math::Abs",
        "System.Action::Invoke@1",
    ]
    classes = [
        f"Profiled!{name}" for name in ("Circle", "Measurer", "Counter`1", "Counter`1[_]", "Source`1[_]")
    ]
    classes += [
        "Profiled!Counter`1[System.Int32]",
        "System.Collections.Generic.List`1[?]",
        "System.Void",
    ]
    dice = random.Random(1)
    counts = 0, 1, 1000, 2**32 - 1
    for profile in map(profiles.__getitem__, own):
        profile["calls"] = dice.choice(counts)
        profile["blocks"] = [[offset, dice.choice(counts)] for offset, _ in profile["blocks"]]
        for site in profile["sites"]:
            kind, names = ("classes", classes) if "classes" in site else ("methods", methods)
            site[kind] = [[name, site["calls"]] for name in dice.sample(names, 2)]
    entries = [{"body": body, "tier": 1, "profile": profiles[body]} for body in own]
    (work / "profile.json").write_text(json.dumps({"version": 1, "interpreted": entries}))
    module = graft.build_module(work, "--profile", work / "profile.json", program)
    for arguments in (), ("other",):
        interpreted_methods(work, program, *arguments, options=["--aot", module])


def test_operators_and_inner_iterators_are_inlined_without_a_profile(
    work: Path,
) -> None:
    code = emit(work, scenario("modules/Profiled"))
    assert "750001" in code["Profiled::Mixed"]
    assert "730001" in code["Profiled+<Nested>d__4::MoveNext"]


def test_what_is_cheap_in_the_c(work: Path) -> None:
    code = emit(work, scenario("modules/Cheap"))
    assert "module_frame frame" not in code["Cheap::First"] and "HOLD" not in code["Cheap::get_Count"]
    assert "TO_WHOLE(round" in code["Cheap::Snap"] and "LINK" not in code["Cheap::Snap"]
    assert "CODE_IN" in code["Cheap::Report"]
    assert "760001" in code["Cheap::Often"] and "760001" not in code["Cheap::Once"]
    assert "790001" in code["Cheap::UsesFormula"]
    assert "770001" in code["Cheap::Chosen"] and "780001" in code["Cheap::Finish"]


def test_the_serializers_converters_are_compiled(work: Path) -> None:
    names = "\n".join(emit(work, scenario("modules/Serialized")))
    for converter in (
        "EnumConverter<Rank>",
        "ObjectDefaultConverter<Spot>",
        "JsonPropertyInfo<Spot>",
        "NullableConverter<Maybe>",
        "ConstructorConverter<$0,Rank,Spot,$1,$2>",
        "ArrayConverter<$0,InArray>",
        "ListOfTConverter<$0,InList>",
        "DictionaryOfTKeyTValueConverter<$0,$1,InMap>",
        "ISetOfTConverter<$0,InSet>",
    ):
        assert f"{converter}::" in names, converter
    assert "<Unused>" not in names
