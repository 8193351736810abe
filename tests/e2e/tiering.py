"""Hot code is promoted, and cold code is left alone."""

from ._helpers import interpreted_methods, scenario


def test_calls_and_loops_promote(work):
    methods = interpreted_methods(work, scenario("tiering/Tiering"))

    def entries(name):
        return [entry for entry in methods if f"Tiering::{name}" in entry["method"]]

    assert [entry["tier"] for entry in entries("Cold")] == [0]
    assert [entry["tier"] for entry in entries("Hot")] == [1]
    assert [entry["osr"] for entry in entries("LongLoop")] == [True]
