"""Enough random types to reach chained explicit overrides and inline arrays of automatic layout."""

from devkit import dotnet, graft
from runner import TESTS, oracle


def expect_same(name, count):
    program = dotnet.compile_cs(TESTS / f"programs/types/{name}.cs")
    oracle.expect_same(oracle.on_dotnet(program, count), graft.run("run", program, count))


def test_many_hierarchies(work):
    expect_same("random_hierarchies", "400")


def test_many_layouts(work):
    expect_same("random_layouts", "600")
