"""A collectible context gives back what it took."""

from devkit import dotnet, graft
from devkit.process import Result
from runner import oracle

from ._helpers import SCENARIOS, scenario


def is_sanitized():
    """A sanitizer holds freed memory back, and pads frames with room where stale words stay."""
    return bool(graft.setting("GRAFT_SANITIZE"))


def test_thousands_of_loads_leave_nothing_behind(work):
    result = graft.run("run", scenario("unload/Player"), scenario("unload/Mod", library=True), timeout=300)
    *outcome, growth = result.require_success("Player").stdout.splitlines()
    assert outcome == ["fresh statics each time 160000", "contexts collected True"], outcome
    assert growth == "under 8 KB kept per load True" or is_sanitized(), growth


def program(name, **options):
    return dotnet.compile_cs(SCENARIOS / f"unload/{name}.cs", SCENARIOS / "unload/Host.cs", **options)


def plugin():
    return scenario("unload/Plugin", library=True)


def test_lifetimes_are_those_of_dotnet(work):
    words = program("Lifetimes"), plugin()
    expected = oracle.on_dotnet(*words)
    hurried = ["--tier-threshold=0", "--tier-delay=0"]
    for options in (
        [],
        ["--tier=0"],
        ["--tier=1"],
        hurried,
        [*hurried, "--no-tier-thread"],
        ["--jit", "--tier=1"],
    ):
        result = graft.run("run", *options, *words).require_success("Lifetimes")
        if not is_sanitized():
            oracle.expect_same(expected, result)


def test_unloaded_contexts_do_not_pile_up(work):
    large = work / plugin().name
    large.write_bytes(plugin().read_bytes() + bytes(2 << 20))
    app = scenario("unload/Unattended", references=[graft.product("Graft.Runtime.dll")])
    result = graft.run("run", app, large, plugin()).require_success("Unattended")
    assert result.stdout.splitlines() == [
        "large files: collected True",
        "a patch: collected True",
    ], result.stdout


def test_threads_load_and_unload_at_once(work):
    result = graft.run("run", program("Churn"), plugin(), "200", timeout=300).require_success("Churn")
    assert result.stdout == "10343500\n", result.describe()
    assert int(result.stderr) < 8192 or is_sanitized(), f"{result.stderr} bytes are kept for each load"


HOLDERS = """\
the static field Holders::Cache
  -> System.Collections.Generic.Dictionary<System.Int32,System.Object>, by ._entries
  -> System.Collections.Generic.Dictionary+Entry<System.Int32,System.Object>[], by [0].value
  -> Plugin+Enemy, by its type
  -> the load context of Plugin

the static field Holders::perThread of thread 1
  -> System.Func<System.String>, by ._methodBase
  -> the load context of Plugin

a GCHandle or graft_object
  -> System.RuntimeType, by .m_keepalive
  -> the load context of Plugin

the static field Holders::Cache
  -> System.Collections.Generic.Dictionary<System.Int32,System.Object>, by a dependent handle
  -> Plugin+Point[], by its type
  -> the load context of Plugin

Unload has not been called
  -> the load context of Plugin, by the static field Plugin::kept
  -> Plugin+Enemy, by its type
  -> the load context of Plugin

Unload has not been called
  -> the load context of Plugin

the stack of thread 1
  -> a pointer to a method or static
  -> the load context of Plugin

a literal of the plug-in's

the stack of thread 1
  -> a call of Plugin::Wait
  -> the load context of Plugin

  -> (99963 more)
[]
"""


def test_holders_are_named(work):
    holders = program("Holders", references=[graft.product("Graft.Runtime.dll")])
    oracle.expect_same(Result(0, HOLDERS), graft.run("run", holders, plugin()))


def test_collectible_dynamic_assemblies_leave_memory_level(work):
    result = graft.run("run", scenario("unload/Emitted"), "2000", timeout=300).require_success("Emitted")
    assert result.stdout == "2501501 False\n", result.describe()
    assert int(result.stderr) < 4096 or is_sanitized(), f"{result.stderr} bytes are kept for each assembly"
