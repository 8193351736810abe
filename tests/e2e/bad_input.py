"""A wrong or damaged file gets a message that names it, never a crash."""

import random
import shutil

from devkit import dotnet, graft, native

from ._helpers import engine, expect_refusal, player, scenario


def expect_run_refuses(path, content):
    path.write_bytes(content)
    expect_refusal(graft.run("run", path), path.name)


def test_missing_file(work):
    expect_refusal(graft.run("run", work / "Nowhere.dll"), "Nowhere.dll")


def test_empty_file(work):
    expect_run_refuses(work / "Empty.dll", b"")


def test_error_page_saved_as_dll(work):
    expect_run_refuses(work / "Download.dll", b"<!doctype html><title>Service unavailable</title>")


def test_truncated_download(work):
    expect_run_refuses(work / "Partial.dll", player().read_bytes()[:2048])


def test_native_binary(work):
    expect_run_refuses(work / "Native.dll", native.no_jit_launcher().read_bytes())


def test_library_without_entry_point(work):
    expect_refusal(graft.run("run", engine()), "Engine")


def test_missing_dependency(work):
    alone = shutil.copy(player(), work)
    expect_refusal(graft.run("run", alone, engine()), "Engine")


def test_class_library_with_another_layout(work):
    name = "System.Private.CoreLib.dll"
    for file in dotnet.framework().iterdir():
        if file.name != name:
            (work / file.name).symlink_to(file)
    image = (dotnet.framework() / name).read_bytes()
    (work / name).write_bytes(image.replace(b"NullableValueSize", b"NullableValueSpan"))
    expect_refusal(graft.run("run", "--framework", work, player()), name, "MethodTable", "NullableValueSize")


def test_check_accepts_a_sound_file(work):
    graft.run("check", scenario("differential/Game")).require_success("graft check")


def damaged_copies(work, count, start=b"MZ"):
    """Yields a seed and a program with a few bytes changed, from the first `start` on."""
    sound = scenario("differential/Game").read_bytes()
    damaged = work / "Game.dll"
    for seed in range(count):
        dice = random.Random(seed)
        image = bytearray(sound)
        for offset in dice.sample(range(image.index(start), len(image)), dice.randint(1, 6)):
            image[offset] = dice.getrandbits(8)
        damaged.write_bytes(image)
        yield seed, damaged


def test_run_survives_damaged_metadata(work):
    """The IL is spared: damaged, it may still be a program, and one that uses a number as an address."""
    refused = 0
    for seed, damaged in damaged_copies(work, 200, start=b"BSJB"):
        result = graft.run("run", damaged, timeout=20)
        assert result.status in (0, 1, 134), f"seed {seed}: {result.describe()}"
        refused += result.status != 0
    assert refused >= 40, f"only {refused} runs failed"


def test_check_survives_random_damage(work):
    statuses = []
    for seed, damaged in damaged_copies(work, 300):
        result = graft.run("check", damaged, timeout=20)
        assert result.status in (0, 1), f"seed {seed}: {result.describe()}"
        statuses.append(result.status)
    # Much damage lands in padding, names and constants, where it does no harm.
    assert statuses.count(1) >= len(statuses) // 5, f"only {statuses.count(1)} files were refused"


def test_damaged_symbols_cost_only_lines(work):
    result = graft.run("run", scenario("limits/Symbols"), "400").require_success("Symbols")
    assert result.stdout == "only lines were lost\n", result.stdout
