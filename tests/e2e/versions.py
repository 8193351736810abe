"""A DLL that was built against another edition of a library fails where it does on .NET."""

import shutil

from devkit import dotnet, graft
from runner import oracle

from ._helpers import expect_refusal, scenario


def mismatched_client(work):
    first = scenario("versions/Library", library=True)
    client = work / "Client.dll"
    shutil.copy(scenario("versions/Client", references=[first]), client)
    shutil.copy(scenario("versions/Library", library=True, defines=["NEXT"]), work)
    dotnet.write_runtime_config(client)
    return client


def test_types_that_no_longer_fit_are_refused(work):
    client = mismatched_client(work)
    for tier in "--tier=0", "--tier=1":
        oracle.expect_same(oracle.on_dotnet(client), graft.run("run", tier, client))


def test_check_reports_them(work):
    result = graft.run("check", mismatched_client(work))
    lacking = "LacksMethod LacksGeneric LacksStatic LacksDispose LacksAbstract LacksOverride LacksInherited"
    expect_refusal(result, *lacking.split(), "WrongPool", "Ambiguous", "AbstractAgain", "Spawner::Spawn")
    for sound in "TakesDefault", "GivesAgain", "Foresaw":
        assert sound not in result.stderr, result.describe()


def test_what_is_now_private_fails_by_name(work):
    first = scenario("versions/Closing", library=True)
    client = work / "Trespasser.dll"
    shutil.copy(scenario("versions/Trespasser", references=[first]), client)
    shutil.copy(first, work)
    dotnet.write_runtime_config(client)
    module = graft.build_module(work, client)
    shutil.copy(scenario("versions/Closing", library=True, defines=["NEXT"]), work)
    expected = oracle.on_dotnet(client)
    assert "to access field 'Bank.Gold' failed" in expected.stdout, expected.describe()
    for options in ["--tier=0"], ["--tier=1"], ["--aot", module]:
        oracle.expect_same(expected, graft.run("run", *options, client))
    expect_refusal(graft.run("check", client), "Bank.Gold", "Bank.Interest", "'Ledger'", "Heir", "Audited")
