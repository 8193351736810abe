"""Below the limits of docs/limits.md a library works, and past one it is refused, both in a small heap."""

from devkit import dotnet, graft, process, shapes

from ._helpers import expect_refusal

MEMORY_CAP = 1 << 30
SECONDS = 60

LARGE = "Types NestedTypes Instances Methods Overrides InterfaceMethods Properties Fields EnumMembers Statics"
LARGE_METHODS = "Cases Conditions Locals Loops Clauses"
NEAR_A_LIMIT = {
    "BaseChain": 1000,
    "StructChain": 2000,
    "DeepSignature": 120,
    "LongMethod": 16_000_000,
    "ManyLocals": 65_535,
    "NestedClauses": 1000,
    "Interfaces": 1000,
}

# The shape, its count, what the driver does, the exception, and words of its message.
REFUSED = [
    ("BaseChain", 1100, "run", "TypeLoadException", "more than 1024 base classes"),
    ("StructChain", 5000, "run", "TypeLoadException", "nested too deep"),
    ("InterfaceChain", 1500, "reflect", "ReflectionTypeLoadException", "more than 1024 deep"),
    ("BaseCycle", 3, "run", "TypeLoadException", "derives from or contains itself"),
    ("StructCycle", 300, "run", "TypeLoadException", "derives from or contains itself"),
    ("InterfaceCycle", 3, "reflect", "ReflectionTypeLoadException", "inherits from itself"),
    ("DoublingStructs", 100, "run", "TypeLoadException", "larger than"),
    ("DeepSignature", 100_000, "run", "BadImageFormatException", "nested too deep"),
    ("SignatureCycle", 1, "run", "BadImageFormatException", "circular"),
    ("ExpandingStruct", 1, "run", "TypeLoadException", "more than 256 deep"),
    ("ExpandingBase", 1, "run", "TypeLoadException", "more than 256 deep"),
    ("ExpandingInterface", 1, "reflect", "ReflectionTypeLoadException", "inherits from itself"),
    ("LongMethod", 17_000_000, "run", "BadImageFormatException", "larger than 16 MB"),
    ("ManyLocals", 65_536, "run", "BadImageFormatException", "more than 65535 parameters or locals"),
    ("LargeFrame", 2000, "run", "InvalidProgramException", "more than 1024 MB"),
    ("LargeCall", 4096, "run", "InvalidProgramException", "more than 1024 MB"),
    ("NestedClauses", 1100, "run", "InvalidProgramException", "more than 1024 deep"),
    ("Clauses", 65_001, "run", "InvalidProgramException", "more than 65000 exception clauses"),
]


def capped(*words):
    """A sanitizer and an emulator reserve far more than the cap for themselves."""
    cap = (
        [] if graft.setting("GRAFT_SANITIZE") or graft.is_emulated() else ["prlimit", f"--data={MEMORY_CAP}"]
    )
    return process.run([*cap, *graft.command(*words)], timeout=SECONDS, env=graft.environment())


def drive(action, library, *options):
    return capped("run", *options, shapes.driver(), action, library).require_success(str(library)).stdout


def expect_works(shape, count):
    library = shapes.library(shape, count)
    for tier in "--tier=0", "--tier=1":
        output = drive("run", library, tier)
        assert output == f"{count}\n", f"{shape} {tier}: {output}"
    capped("check", library).require_success(f"graft check of {shape}")


def test_large_types(work):
    for shape in LARGE.split():
        expect_works(shape, 2000)


def test_large_methods(work):
    """Liveness for every variable and block would not fit under the cap."""
    for shape in LARGE_METHODS.split():
        expect_works(shape, 30_000)


def test_near_a_limit(work):
    for shape, count in NEAR_A_LIMIT.items():
        expect_works(shape, count)


def test_past_a_limit(work):
    for shape, count, action, exception, words in REFUSED:
        library = shapes.library(shape, count)
        output = drive(action, library)
        assert output.startswith(exception) and words in output, f"{shape}: {output}"
        expect_refusal(capped("check", library), library.name)


def test_endless_generic_recursion(work):
    output = drive("run", shapes.library("ExpandingCall", 1))
    assert output.startswith("TypeLoadException") and "more than 256 deep" in output, output


def test_frame_larger_than_the_stack(work):
    assert drive("run", shapes.library("LargeFrame", 500), "--tier=0").startswith("StackOverflowException")


def test_huge_file(work):
    with open(work / "Huge.dll", "wb") as sparse:
        sparse.truncate((1 << 30) + 1)
    expect_refusal(capped("run", work / "Huge.dll"), "Huge.dll", "1024 MB")


def test_bad_tokens(work):
    lines = drive("Tokens", shapes.library("BadTokens", 1)).splitlines()
    assert len(lines) > 500
    for line in lines:
        method, exception, message = line.split(" ", 2)
        assert exception in ("BadImageFormatException:", "InvalidProgramException:"), line
        assert f"Tokens::{method} at IL_" in message, line


def test_inlining_stops_growing(work):
    """Each method calls the next twice, so inlining them all would double the code thirty times."""
    for kind, call in ("class", "chain.Level30();"), ("struct", "throw new Exception(chain.Fail());"):
        levels = "".join(f"public void Level{n + 1}() {{ Level{n}(); Level{n}(); }}" for n in range(30))
        source = work / "Chain.cs"
        source.write_text(
            f"""using System; Chain chain = new(); if (args.Length > 0) {call}
            {kind} Chain {{ long visits; void Level0() => visits++; {levels}
                public string Fail() {{ Level30(); return ""; }} }}"""
        )
        dump = graft.run("dump", "--tier=1", dotnet.compile_cs(source), "Chain::Level30")
        optimized = dump.require_success("graft dump").stdout.split("-- Optimized IR --")[1].split("\n-- ")[0]
        assert 10 < optimized.count(" call ") < 2000, optimized.count(" call ")
