"""What each pass makes of small methods, and whether profiles ever lead the optimizer astray.

tests/transform/PASS.cs has methods of a class Cases, each followed by a comment with its optimized IR.
Without the pass, each must come out differently. Set GRAFT_UPDATE_EXPECTED=1 to rewrite the comments.
"""

import functools
import os
import re
import textwrap

from devkit import ROOT, dotnet, graft
from fuzz import loops
from runner import TESTS, oracle

CASE = re.compile(r"(    static \w+ (\w+)\((?:(?!static).)*?    /\*\n)(.*?)(    \*/)", re.DOTALL)
PASSES = re.findall(r"^PASS\(\w+, (\w+)\)", (ROOT / "src/transform/passes.def").read_text(), re.MULTILINE)
PROFILED = ("--tier-threshold=10", "--tier-delay=0", "--no-tier-thread", "--no-aot")


def optimized(program, name, *, is_run, disabled=""):
    """A program with a Main is run, so that the method has a profile."""
    if is_run:
        shown = graft.run(
            "run", *PROFILED, program, env={"GRAFT_SHOW": f"::{name}", "GRAFT_DISABLED_PASSES": disabled}
        )
        text = re.sub(r"^graft: ", "", shown.stderr, flags=re.MULTILINE)
        return text[text.rindex(f"Cases::{name}(") :]
    dump = graft.run(
        "dump", "--tier=1", *(["--disable", disabled] if disabled else []), program, f"Cases::{name}"
    )
    return dump.stdout.split("-- Optimized IR --\n")[1].split("\n-- ")[0]


def check_pass(name, _work):
    path = TESTS / "transform" / f"{name}.cs"
    source = path.read_text()
    is_run = "void Main(" in source
    program = dotnet.compile_cs(path, library=not is_run)

    def check_case(case):
        actual = optimized(program, case[2], is_run=is_run)
        assert actual != optimized(
            program, case[2], is_run=is_run, disabled=name
        ), f"{case[2]} does not need {name}"
        if not os.environ.get("GRAFT_UPDATE_EXPECTED"):
            assert actual == textwrap.dedent(case[3]), f"{case[2]} is now:\n{actual}"
        return case[1] + textwrap.indent(actual, "    ") + case[4]

    updated, count = CASE.subn(check_case, source)
    assert count, f"{path.name} has no cases"
    if updated != source:
        path.write_text(updated)


globals().update({f"test_{name}": functools.partial(check_pass, name) for name in PASSES})


def test_profiled_loops_agree_with_dotnet(work):
    source = work / "Loops.cs"
    source.write_text(loops.generate(seed=1, count=60))
    program = dotnet.compile_cs(source)
    expected = oracle.on_dotnet(program, env=oracle.UNOPTIMIZED)
    oracle.expect_same(expected, graft.run("run", *PROFILED, program, env={"GRAFT_STRICT": "1"}))


def _run_optimized(work, members):
    source = work / "Frames.cs"
    source.write_text(
        "using System; using System.Runtime.CompilerServices;\n"
        "static class Frames { const MethodImplOptions Apart = MethodImplOptions.NoInlining;\n"
        f"{members} }}"
    )
    return graft.run("run", "--tier=1", "--no-aot", dotnet.compile_cs(source)).stdout


def test_a_large_struct_that_is_often_assigned_takes_one_place_in_the_frame(work):
    copies = "".join(f"big = all[{i % 4}]; big.X += 1; all[{(i + 1) % 4}] = big;" for i in range(60))
    members = f"""
        [System.Runtime.InteropServices.StructLayout((short)0, Size = 1024)] struct Big {{ public long X; }}
        [MethodImpl(Apart)] static long Descend(Big[] all, int depth)
        {{
            Big big; {copies}
            return depth == 0 ? all[0].X : Descend(all, depth - 1) + 1;
        }}
        static void Main() => Console.Write(Descend(new Big[4], 1999));"""
    assert _run_optimized(work, members) == str(60 * 2000 + 1999)


def test_an_earlier_calls_argument_is_no_root_while_another_call_waits_for_its_own(work):
    members = """
        [MethodImpl(Apart)] static WeakReference Watch(object first, object second) => new(second);
        [MethodImpl(Apart)] static object Make() => new int[3];
        [MethodImpl(Apart)] static bool Survives(WeakReference weak) { GC.Collect(); return weak.IsAlive; }
        [MethodImpl(Apart)] static void Report(object kept, bool lives) => Console.Write($"{kept} {lives}");
        static void Main() { var weak = Watch(null, Make()); Report(Make(), Survives(weak)); }"""
    kept, survives = _run_optimized(work, members).split()
    assert kept == "System.Int32[]"
    assert survives == "False" or graft.setting("GRAFT_SANITIZE")  # Stale words stay in its padding.
