"""Exceptions that end a program or would end .NET, and where their line numbers come from."""

from devkit import graft
from runner import oracle

from ._helpers import scenario


def test_unhandled_exception_is_reported_before_the_thread_unwinds(work):
    program = scenario("exceptions/Endings")
    for way in "main", "pool", "finalizer", "twice", "rescued", "exit":
        result = graft.run("run", program, way)
        oracle.expect_same(oracle.on_dotnet(program, way), result)
        assert "InvalidOperationException: outer\n ---> System.FormatException: inner" in result.stderr, way


def test_fail_fast_runs_nothing_more(work):
    result = graft.run("run", scenario("exceptions/Endings"), "fast")
    assert (result.status, result.stdout) == (134, ""), result.describe()
    for part in ("The save is corrupt.", "at Program::Main", "System.FormatException: bad header"):
        assert part in result.stderr, result.describe()


def test_second_exit_waits_for_the_handlers(work):
    for way in "return", "exit":
        result = graft.run("run", scenario("exceptions/TwoExits"), way)
        assert (result.status, result.stdout) == (3, "saved\n"), result.describe()


def test_assembly_may_decline_wrappers(work):
    for defines in [], ["EXPLICIT"]:
        result = graft.run("run", scenario("exceptions/Unwrapped", defines=defines))
        assert result.stdout == "bare\n", result.describe()


def test_stack_overflow_is_survived(work):
    routes = ("calls", "reflection", "stackalloc", "finally", "rethrow", "filter", "initializer", "thread")
    expected = "".join(f"{route} True\n" for route in routes) + "5\n"
    for options in ["--tier=0"], ["--tier=1"], ["--jit", "--tier=1"]:
        result = graft.run("run", *options, scenario("exceptions/Overflow")).require_success(str(options))
        assert result.stdout == expected, result.stdout


def test_loop_stays_in_its_code_when_a_larger_frame_would_not_fit(work):
    program = scenario("exceptions/OverflowInLoop")
    for options in [], ["--jit"]:
        result = graft.run("run", *options, "--tier-delay=0", "--no-tier-thread", program)
        assert result.require_success("the loop").stdout == "finished, cleaned up\n", result.stdout


def test_unhandled_stack_overflow_has_a_short_trace(work):
    result = graft.run("run", scenario("exceptions/Overflow"), "unhandled")
    assert result.status == 134 and "StackOverflowException" in result.stderr, result.describe()
    assert result.stderr.count("at Program.Descend()") == 100


def test_lines_come_from_any_kind_of_symbols(work):
    for symbols in "portable", "embedded":
        program = scenario("exceptions/Symbols", symbols=symbols)
        oracle.expect_same(oracle.on_dotnet(program), graft.run("run", program))
