"""The process around a program: its exit status, its start-up hooks, and the limits that it is under."""

import os
import shutil
from pathlib import Path

from devkit import arm64, dotnet, graft, process
from devkit.process import Environment, Result, Word
from runner import oracle

from ._helpers import SCENARIOS, copy_app, expect_refusal, scenario

MEGABYTE = 1 << 20


def run_like_dotnet(*words: Word, env: Environment | None = None) -> Result:
    expected, result = process.run([dotnet.host(), *words], env=env), graft.run("run", *words, env=env)
    if expected.crashed and "Unhandled exception." in expected.stderr:
        expected = Result(oracle.UNHANDLED_EXCEPTION, expected.stdout)
    oracle.expect_same(expected, result)
    return result


def test_a_handler_has_the_last_word_on_the_status(work: Path) -> None:
    for ending in "return", "exit", "outlive", "exit-elsewhere":
        for handling in "watch", "set", "clear", "throw":
            run_like_dotnet(scenario("hosting/Exit"), ending, handling)


def hook(name: str, folder: Path) -> Path:
    return Path(
        shutil.copy(dotnet.compile_cs(SCENARIOS / "hosting/Hook.cs", name=name, library=True), folder)
    )


def test_startup_hooks(work: Path) -> None:
    app = copy_app(scenario("hosting/Exit"), work / "app", configProperties={"STARTUP_HOOKS": "Own"})
    hook("Own", app.parent)
    env = {"DOTNET_STARTUP_HOOKS": f"{hook('First', work)}:{hook('Second', work)}"}
    lines = run_like_dotnet(app, "return", "watch", env=env).stdout.splitlines()
    assert lines[:3] == [f"{name} before Exit 3" for name in ("First", "Second", "Own")], lines

    for failing, named in (hook("Throwing", work), "gives up"), (work / "Absent.dll", "Absent.dll"):
        result = run_like_dotnet(app, "return", "watch", env={"DOTNET_STARTUP_HOOKS": str(failing)})
        expect_refusal(result, named)

    copy_app(
        scenario("hosting/Exit"),
        app.parent,
        configProperties={"System.StartupHookProvider.IsSupported": False},
    )
    assert "before" not in run_like_dotnet(app, "return", "watch", env=env).stdout


def test_a_published_app_runs_hooks(work: Path) -> None:
    app = copy_app(scenario("hosting/Exit"), work / "app", configProperties={"STARTUP_HOOKS": "Own"})
    published = graft.unconfined("publish", "--no-aot", "-o", work / "dist", app, hook("Own", app.parent))
    process.run(published, env=graft.environment()).require_success("graft publish")
    launcher: list[Word] = [*(arm64.emulator() if graft.is_emulated() else []), work / "dist/Exit"]
    result = process.run([*launcher, "return", "set"], env={"DOTNET_STARTUP_HOOKS": str(hook("First", work))})
    assert result.status == 7 and result.stdout.startswith("First before Exit 3\nOwn before Exit 3\n"), result


def test_limits_from_the_environment(work: Path) -> None:
    for settings in [
        "DOTNET_PROCESSOR_COUNT=1 DOTNET_GCHeapHardLimitPercent=A",
        "DOTNET_PROCESSOR_COUNT=17 DOTNET_GCHeapHardLimit=0x4000000 DOTNET_GCHeapHardLimitPercent=A",
        "DOTNET_PROCESSOR_COUNT=0 COMPlus_GCHeapHardLimit=5000000 DOTNET_GCHighMemPercent=32",
        "DOTNET_PROCESSOR_COUNT=many DOTNET_GCTotalPhysicalMemory=10000000",
        "DOTNET_GCTotalPhysicalMemory=10000000 DOTNET_GCHeapHardLimitPercent=32",
        "DOTNET_GCHeapHardLimitSOH=4000000 DOTNET_GCHeapHardLimitLOH=2000000 "
        "DOTNET_GCHeapHardLimitPOH=1000000",
    ]:
        pairs = (setting.partition("=") for setting in settings.split())
        run_like_dotnet(scenario("hosting/Limits"), env={name: value for name, _, value in pairs})


def test_limits_from_runtimeconfig(work: Path) -> None:
    settings = {"System.GC.HeapHardLimitPercent": 10, "System.GC.HighMemoryPercent": 60}
    app = copy_app(scenario("hosting/Limits"), work, configProperties=settings)
    run_like_dotnet(app)
    run_like_dotnet(app, env={"DOTNET_GCHeapHardLimitPercent": "14"})


def in_container(root: Path, groups: str, files: dict[str, object], *words: str, **env: str) -> list[str]:
    contents = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    result = graft.run("run", scenario("hosting/Limits"), *words, env={"GRAFT_SYSTEM_ROOT": str(root), **env})
    return result.require_success("graft run").stdout.split()


def test_limits_of_a_version_2_container(work: Path) -> None:
    files: dict[str, object] = {
        "pod/memory.max": 100 * MEGABYTE,
        "pod/game/memory.max": "max",
        "pod/game/cpu.max": "50000 100000",
    }
    assert in_container(work, "0::/pod/game", files, "fill") == ["1", "75", "90", "full", "True"]
    settings = {"DOTNET_GCHeapHardLimitPercent": "28", "DOTNET_PROCESSOR_COUNT": "3"}
    assert in_container(work, "0::/pod/game", files, **settings) == ["3", "40", "90"]

    tiny = in_container(work, "0::/", {"memory.max": 16 * MEGABYTE, "cpu.max": "150000 100000"})
    assert tiny[:2] == [str(min(2, len(os.sched_getaffinity(0)))), "20"], tiny


def test_limits_of_a_version_1_container(work: Path) -> None:
    groups = "5:cpuset:/docker/7f\n4:memory:/docker/7f\n3:cpuacct,cpu:/docker/7f\n0::/"
    files: dict[str, object] = {
        "memory/memory.limit_in_bytes": 200 * MEGABYTE,
        "cpu,cpuacct/cpu.cfs_quota_us": 20000,
        "cpu,cpuacct/cpu.cfs_period_us": 20000,
    }
    (work / "sys/fs/cgroup").mkdir(parents=True)
    (work / "sys/fs/cgroup/cpu").symlink_to("cpu,cpuacct")
    assert in_container(work, groups, files) == ["1", "150", "180"]


def test_groups_that_limit_nothing(work: Path) -> None:
    free = in_container(work, "", {})
    assert free[0] == str(len(os.sched_getaffinity(0))), free
    assert in_container(work, "0::/", {"memory.max": "max", "cpu.max": "max 100000"}) == free
    files: dict[str, object] = {"memory/memory.limit_in_bytes": 2**63 - 4096, "cpu/cpu.cfs_quota_us": -1}
    assert in_container(work, "2:memory:/\n1:cpu:/\nnonsense", files) == free
