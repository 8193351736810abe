"""A large real program: the SDK's C# compiler."""

from devkit import dotnet, graft, process
from runner import oracle

from ._helpers import SCENARIOS


def test_writes_the_same_bytes_as_on_dotnet(work):
    command = [dotnet.csc(), "-nologo", "-deterministic", "-optimize+", "-target:library", "-out:Game.dll"]
    command += [f"-r:{path}" for path in dotnet.reference_assemblies()]
    command += [SCENARIOS / "hybrid/Engine.cs", SCENARIOS / "hybrid/Game.cs"]
    expected = process.run([dotnet.host(), *command], cwd=work).require_success("csc on .NET")
    reference = (work / "Game.dll").rename(work / "Reference.dll")

    for options in [], ["--jit", "--tier=1"]:
        oracle.expect_same(expected, graft.run("run", *options, *command, cwd=work, timeout=300))
        assert (work / "Game.dll").replace(work / "Made.dll").read_bytes() == reference.read_bytes()
