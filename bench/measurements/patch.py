"""One method of a generated DLL of about 1 MB changes, and the whole DLL is applied with
Graft.HotUpdate.Apply. The change adds a string and a call, so the tokens after it move. Another thread
reads the clock in a loop, and its longest gap during a patch is the pause. The figures are medians, beside
hello world's.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from devkit import cache, dotnet, graft, process
from harness import Session, Table
from measurements import hello_world

HERE = Path(__file__).parent
CLASSES = 370
COLUMNS = ["Milliseconds", "Hello worlds", "Pause, milliseconds"]

CLASS = """
public class Unit@ : IComparable<Unit@>
{
    readonly List<int> history = [];
    readonly Dictionary<string, Unit@> allies = [];
    public int Health { get; private set; } = @;
    public string Name { get; set; } = "unit @";
    public float Speed { get; init; }
    public event Action<Unit@> Died;

    public int CompareTo(Unit@ other) =>
        Health != other.Health ? Health - other.Health : string.CompareOrdinal(Name, other.Name);
    public override string ToString() => $"{Name} has {Health} of @ and moves at {Speed:F1}";
    public int Worst(int floor) =>
        history.Where(hit => hit > floor).Select(hit => hit * @).DefaultIfEmpty().Max();
    public void Befriend(Unit@ other) =>
        allies[other.Name ?? throw new ArgumentException("unit @ has no name")] = other;

    public void Hit(int damage, bool isCritical = false)
    {
        history.Add(isCritical ? damage * 2 + @ : damage);
        foreach (var (name, ally) in allies)
            if (ally.Health > Health && name.Length > 2)
                ally.Health -= Math.Min(damage / 4, ally.Health);
        if ((Health -= history[^1]) <= 0)
            Died?.Invoke(this);
    }

    public IEnumerable<float> Path(float from, float to)
    {
        for (float at = from; at < to; at += Speed + @)
            yield return MathF.Sin(at) * Health;
    }
}
"""


def build(body: str) -> Path:
    source = "using System; using System.Collections.Generic; using System.Linq;\n"
    source += f"public static class Edited {{ public static int Build() => {body}; }}\n"
    source += "".join(CLASS.replace("@", str(number)) for number in range(CLASSES))
    return dotnet.compile_cs(cache.text_file("Large.cs", source), library=True)


def measure(session: Session) -> Iterator[Table]:
    builds = build("0"), build('int.Parse("1")')
    patcher = dotnet.compile_cs(HERE / "Patcher.cs", references=[graft.product("Graft.Runtime.dll")])
    hello: list[process.Word] = [graft.product(), "run", dotnet.compile_cs(HERE / "Hello.cs")]
    first, later, starts = [], [], []
    for _ in range(3 * session.rounds):
        lines = graft.run("run", patcher, *builds).require_success("the patcher").stdout.splitlines()
        samples = [[float(word) for word in line.split()] for line in lines]
        first += samples[:1]
        later += samples[1:]
        starts += [hello_world.sample(hello)["Milliseconds"] for _ in range(3)]

    start = median(starts)
    rows = {}
    for name, samples in ("The first", first), ("Later ones", later):
        took, pause = (median(column) for column in zip(*samples))
        rows[name] = dict(zip(COLUMNS, (took, took / start, pause)))
        if took > 3 * start or pause > 2 * start / 10:
            session.faults.append(
                f"{name}: {took:.1f} ms and a pause of {pause:.2f}; hello world takes {start:.1f}"
            )
    yield Table(f"Patches to a DLL of {builds[0].stat().st_size // 1024:,} KB", COLUMNS, rows)
