"""A collectible context gives back what it took."""

from devkit import graft
from devkit.process import Result
from runner import oracle

from ._helpers import scenario

EXPECTED = """\
fresh statics each time 160000
contexts collected True
under 8 KB kept per load True
"""


def test_thousands_of_loads_leave_nothing_behind(work):
    result = graft.run("run", scenario("unload/Player"), scenario("unload/Mod", library=True), timeout=300)
    oracle.expect_same(Result(0, EXPECTED), result)
