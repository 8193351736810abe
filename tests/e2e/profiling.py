"""The sampler, the heap census, crash reports, C# lines in native code, and the watchdog in every tier."""

import re
import signal
import subprocess
from pathlib import Path

from devkit import dotnet, graft, process
from runner import TESTS

from ._helpers import SCENARIOS, expect_refusal, scenario

CHEAPLY = {"CFLAGS": "-O1"}


def read_stacks(path: Path) -> dict[str, int]:
    lines = [line.rsplit(" ", 1) for line in path.read_text().splitlines()]
    stacks = {frames: int(count) for frames, count in lines}
    assert len(stacks) == len(lines) and all(frames.startswith("[thread ") for frames in stacks), lines
    return stacks


def has(stacks: dict[str, int], pattern: str) -> bool:
    return any(re.fullmatch(pattern, frames) for frames in stacks)


def test_every_thread_and_kind_of_frame_is_sampled(work: Path) -> None:
    program, path = scenario("profiling/Sampled"), work / "stacks"
    module = graft.build_module(work, program, env=CHEAPLY)
    ways: list[tuple[list[process.Word], int]] = [
        (["--tier=0"], 100),
        (["--tier=1"], 100),
        (["--jit", "--tier=1"], 0),
        (["--aot", module], 0),
    ]
    for options, interpreted in ways:
        result = graft.run("run", *options, "--sample", path, "--sample-waiting", program)
        summary, stacks = result.require_success("Sampled").stderr, read_stacks(path)
        for pattern in (
            r"\[thread Grüße_ 1_\];.*;Sampled::Compute;Sampled::Inlined<System.Int32>",
            r"\[thread 1\];Sampled::Main;Sampled::Repeat;.*;Sampled::Fill;\[C code\]",
            r"\[thread 1\];\[deeper\];(Sampled::Deep;){510}Sampled::Compute;Sampled::Inlined<System.Int32>",
            r"\[thread Sleeper\];.*Thread::Sleep.*;\[waiting\]",
            r"\[thread Dozer\];.*;Sampled::Doze;\[waiting\]",
        ):
            assert has(stacks, pattern), f"{options}: no {pattern} in {[frames[:300] for frames in stacks]}"
        assert re.search(rf" {interpreted}%  Sampled::Inlined<System.Int32>\n", summary), summary
        running = sum(count for frames, count in stacks.items() if not frames.endswith("[waiting]"))
        assert summary.startswith(f"{running} samples: "), summary


def test_samples_outlive_their_code_and_an_exit(work: Path) -> None:
    result = graft.run("run", "--sample", work / "stacks", scenario("profiling/Sampled"), "unload")
    assert result.status == 3, result.describe()
    stacks = read_stacks(work / "stacks")
    assert has(stacks, r".*::odd__name;Sampled::Compute.*") and not has(stacks, r".*\[waiting\]"), stacks


def test_ctrl_c_keeps_the_profile(work: Path) -> None:
    command = graft.command("run", "--sample", work / "stacks", scenario("profiling/Sampled"), "forever")
    with subprocess.Popen(
        command, env=graft.environment(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        try:
            assert child.stdout and child.stdout.readline() == "ready\n"
            child.send_signal(signal.SIGTERM)
            assert child.wait(60) == -signal.SIGTERM
        finally:
            child.kill()
    assert has(read_stacks(work / "stacks"), r"\[thread 1\];Sampled::Main.*")


def test_sampling_options_are_checked_first(work: Path) -> None:
    program = scenario("profiling/Sampled")
    expect_refusal(graft.run("run", "--sample", work / "no/stacks", program), "no/stacks")
    expect_refusal(graft.run("run", "--sample", program, program), "--sample")
    expect_refusal(graft.run("run", "--sample-waiting", program), "need --sample")
    expect_refusal(
        graft.run("run", "--sample", work / "x", "--sample-interval", "5", program), "at least 100"
    )


def test_a_census_and_retention_find_a_leak(work: Path) -> None:
    program = scenario("profiling/Leak", references=[graft.product("Graft.Runtime.dll")])
    output = graft.run("run", program).require_success("Leak").stdout
    assert output.startswith("500 True\nthe static field Leak::Paused\n"), output
    assert "-> Leak+Enemy\nFalse\n" in output and re.search(r"\d +500  Leak\+Enemy\n", output), output


def line_of(mark: str) -> int:
    lines = (SCENARIOS / "profiling/Crash.cs").read_text().splitlines()
    return 1 + next(number for number, line in enumerate(lines) if line.endswith(f"// {mark}"))


def test_a_native_crash_names_its_lines(work: Path) -> None:
    program = scenario("profiling/Crash")
    module = graft.build_module(work, program)
    callers = [("Play", line_of("PLAY")), ("Main", line_of("MAIN"))]
    ways: list[list[process.Word]] = [["--tier=0"], ["--tier=1"], ["--jit", "--tier=1"], ["--aot", module]]
    for options in ways:
        read = ("Read", 0 if {"--aot", "--jit"} & {*options} else line_of("READ"))
        for how, fault, expected in (
            ("call", signal.SIGSEGV, [("Length", 0), ("Choose", line_of("CALL")), *callers]),
            ("abort", signal.SIGABRT, [("Abort", 0), ("Choose", line_of("ABORT")), *callers]),
            ("pointer", signal.SIGSEGV, [read, ("Choose", line_of("POINTER")), *callers]),
            ("thread", signal.SIGSEGV, [("Length", 0), ("Choose", line_of("CALL")), callers[0]]),
        ):
            result = graft.run("run", *options, program, how)
            assert result.status == -fault and fault.name in result.stderr, result.describe()
            frames = re.findall(r"   at Crash::(\w+)(?: in .*Crash\.cs:line (\d+))?\n", result.stderr)
            assert [
                (name, int(line or 0)) for name, line in frames
            ] == expected, f"{options} {result.describe()}"


def test_lines_reach_objects_only_with_debug_information(work: Path) -> None:
    source = work / "Moved.cs"

    def compiled_after(comments: int, flags: str) -> int:
        body = "static class Moved {\nstatic int Main(string[] args) {\nreturn 7 / (args.Length + 1); } }"
        source.write_text(f'#line {1 + comments} "a b é.cs"\n{body}')
        env = {**graft.environment(), "GRAFT_CACHE": str(work / "cache"), "CFLAGS": flags}
        command = graft.unconfined("aot", "-o", work / "moved.so", dotnet.compile_cs(source))
        said = process.run(command, env=env).require_success("graft aot").stdout
        return int(re.findall(r"files, of which (\d+)", said)[0])

    compiled_after(0, "-O0")
    assert compiled_after(5, "-O0") <= 1, "only the tables, which identify the DLL, may change"
    for comments in 10, 20:
        compiled_after(comments, "-O0 -g")
        table = process.run(["objdump", "--dwarf=decodedline", work / "moved.so"]).require_success("objdump")
        lines = {int(line) for line in re.findall(r"é\.cs +(\d+)", table.stdout)}
        assert lines == {comments + 3}, table.stdout


def test_a_source_path_stays_text(work: Path) -> None:
    source = work / "Odd.cs"
    source.write_text(
        '#line 1 "C:\\game\\x\\"\n'
        "int n = args.Length + 27; while (n != 1) n = n % 2 == 0 ? n / 2 : 3 * n + 1; return n;"
    )
    program = dotnet.compile_cs(source)
    for flags in "-O1", "-O1 -g":
        module = graft.build_module(work, program, env={"CFLAGS": flags})
        assert graft.run("run", "--aot", module, program).status == 1


def test_the_watchdog_in_optimized_and_native_code(work: Path) -> None:
    assembly = dotnet.compile_cs(TESTS / "unit/profiling_test.cs", library=True)
    env = {"GRAFT_TEST_FRAMEWORK": str(dotnet.framework()), "GRAFT_TEST_ASSEMBLY": str(assembly)}
    module = graft.build_module(work, assembly, env=CHEAPLY)
    for setting in (
        {"GRAFT_TIER": "1"},
        {"GRAFT_TIER": "1", "GRAFT_JIT": "1"},
        {"GRAFT_TEST_MODULE": str(module)},
    ):
        process.run([graft.product("tests/profiling_test")], env={**env, **setting}).require_success(
            str(setting)
        )
