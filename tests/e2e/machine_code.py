"""--jit: what is compiled and what is not, where it is refused, and that replaced code is freed."""

import re
import subprocess
from pathlib import Path

from devkit import graft, native, process
from devkit.process import Word
from runner import oracle

from ._helpers import expect_refusal, interpreted_methods, scenario

IN_LINE = "--jit", "--no-tier-thread", "--tier-delay=0"


def compiled(methods, prefix):
    return {
        each["method"].removeprefix(prefix)
        for each in methods
        if each["method"].startswith(prefix) and each.get("machine_code_bytes")
    }


def test_only_hot_methods_are_compiled_and_only_on_request(work):
    program = scenario("tiering/Counts")
    methods = interpreted_methods(work, program, options=(*IN_LINE, "--tier-threshold=400"))
    assert compiled(methods, "Counts::") == {"Main", "AtOnce", "Thousand", "Often"}
    assert not compiled(interpreted_methods(work, program, options=["--tier=1"]), "")
    expect_refusal(graft.run("run", "--perf-map", program), "needs --jit")


def test_background_thread_compiles_calls_and_loops(work):
    methods = interpreted_methods(work, scenario("tiering/Tiering"), options=["--jit"])
    assert {"Hot", "LongLoop"} <= compiled(methods, "Tiering::")
    assert [each["osr"] for each in methods if each["method"] == "Tiering::LongLoop"] == [True]


def test_a_system_that_refuses_is_reported_once(work):
    program = scenario("tiering/Counts")
    command = [native.no_jit_launcher(), *graft.unconfined("run", "--jit", "--tier=1", program)]
    result = process.run(command, env=graft.environment())
    oracle.expect_same(oracle.on_dotnet(program), result)
    assert result.stderr.count("the system refuses executable memory") == 1, result.describe()


def test_a_limit_on_the_size_of_files_is_a_refusal(work):
    program = scenario("tiering/Counts")
    command = ["prlimit", "--fsize=1000000", *graft.unconfined("run", "--jit", program)]
    result = process.run(command, env=graft.environment())
    oracle.expect_same(oracle.on_dotnet(program), result)
    assert result.stderr.count("refuses executable memory") == 1, result.describe()


def test_a_child_of_fork_has_code_of_its_own(work):
    result = graft.run("run", "--jit", "--tier=1", scenario("machine_code/Forks"))
    assert result.stdout == "21 5\n", result.describe()


def test_recursion_in_and_out_of_machine_code_goes_deep(work):
    program = scenario("machine_code/Alternation")
    oracle.expect_same(oracle.on_dotnet(program), graft.run("run", *IN_LINE, program))


def test_statistics_say_why_a_method_is_interpreted(work):
    methods = interpreted_methods(work, scenario("machine_code/Declined"), options=("--jit", "--tier=1"))
    reasons = [(each["tier"], each["not_compiled"]) for each in methods if "not_compiled" in each]
    assert reasons == [(1, "it makes an explicit tail call")], reasons


def test_busy_native_bodies_are_compiled_too(work):
    methods = interpreted_methods(work, scenario("machine_code/Crossings"), options=IN_LINE)
    names = compiled(methods, "System.")
    assert any(name.startswith("Text.StringBuilder::") for name in names), names
    assert any("ArraySortHelper" in name for name in names), names


def test_no_page_is_writable_and_executable(work):
    result = graft.run("run", "--jit", "--tier=1", scenario("machine_code/Pages")).require_success("Pages")
    assert result.stdout == "r-xs rw-s, and 0 with both\n", result.stdout


def test_traces_show_inlined_frames(work):
    callers = "Divide:10 < Guarded:28 < Outer:36 < Main:47"
    result = graft.run("run", "--jit", "--tier=1", scenario("tiering/Traces")).require_success("Traces")
    assert result.stdout == f"Leaf:21 < {callers}\nLeaf:20 < {callers}\n", result.stdout


# ---- Executable memory ----


def run_with_perf_map(*words: Word) -> tuple[str, list[tuple[int, int, str]]]:
    """Gives the output, and the address, size and name of each body in the order in which they were made."""
    command = graft.command("run", "--jit", "--perf-map", *words)
    with subprocess.Popen(command, env=graft.environment(), stdout=subprocess.PIPE, text=True) as child:
        path = Path(f"/tmp/perf-{child.pid}.map")
        try:
            output = child.communicate(timeout=300)[0]
            lines = re.findall(r"^(\w+) (\w+) (.+)$", path.read_text(), re.MULTILINE)
        finally:
            child.kill()
            path.unlink(missing_ok=True)
    assert child.returncode == 0, output
    return output, [(int(address, 16), int(size, 16), name) for address, size, name in lines]


def expect_level(bodies: list[tuple[int, int, str]], name: str, times: int) -> None:
    """Once that method has been compiled a fifth of all its times, new code must go where old code was."""
    places = [index for index, body in enumerate(bodies) if body[2].startswith(name)]
    assert len(places) >= times, f"{name} was compiled only {len(places)} times"
    early, late = bodies[: places[len(places) // 5]], bodies[places[len(places) // 5] :]
    pages = [{address >> 12 for address, _, _ in part} for part in (early, late)]
    added, made = 4096 * len(pages[1] - pages[0]), sum(size for _, size, _ in late)
    assert added < made / 10, f"{made} bytes of code took {added} more of memory"


def test_a_thousand_patches_leave_executable_memory_level(work):
    runtime = graft.product("Graft.Runtime.dll")
    builds = [scenario("patch/Storm", defines=[f"STEP{step}"], references=[runtime]) for step in range(3)]
    output, bodies = run_with_perf_map("--tier=1", builds[0], *builds)
    assert output.split()[0] == "0", output
    expect_level(bodies, "Rules::Loop", 1000)


def test_thousands_of_unloads_leave_executable_memory_level(work):
    output, bodies = run_with_perf_map("--tier=1", scenario("machine_code/Reloads"))
    assert output == "2000\n", output
    expect_level(bodies, "Reloads::Play", 2000)
