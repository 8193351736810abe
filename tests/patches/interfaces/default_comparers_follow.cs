// Comparer<T>.Default and EqualityComparer<T>.Default had been chosen for types without these interfaces.
using System;
using System.Collections.Generic;

var foes = new List<Foe> { new(2), new(1) };
var cells = new List<Cell> { new() { X = 2 }, new() { X = 1 } };
var held = Comparer<Foe>.Default;
for (int i = 0; i < 20_000; i++) Probe.Same(foes[0], foes[1]);
Test.Expect("InvalidOperationException", () => Probe.Sorted(foes));
Test.Expect("InvalidOperationException", () => Probe.Sorted(cells));
Test.Expect("False False", () => $"{Probe.Same(new Foe(1), new Foe(1))} {Probe.Is(new Cell())}");

Test.Patch(args[0]);
Test.Expect("1 2", () => Probe.Sorted(foes));
Test.Expect("1 2", () => Probe.Sorted(cells));
Test.Expect("True True -1", () => $"{Probe.Same(new Foe(1), new Foe(1))} {Probe.Is(new Cell())} {held.Compare(new(1), new(2))}");
Test.ExpectReported(Graft.PatchOutcome.Refused);

partial class Foe(int rank)
{
    public int Rank => rank;
    public override string ToString() => $"{rank}";
}

partial struct Cell
{
    public int X;
    public override string ToString() => $"{X}";
}

#if V2
partial class Foe : IComparable<Foe>, IEquatable<Foe>
{
    public int CompareTo(Foe other) => Rank.CompareTo(other.Rank);
    public bool Equals(Foe other) => Rank == other.Rank;
}

partial struct Cell : IComparable<Cell>
{
    public int CompareTo(Cell other) => X.CompareTo(other.X);
}
#endif

static class Probe
{
    public static bool Same<T>(T a, T b) => EqualityComparer<T>.Default.Equals(a, b);
    public static bool Is<T>(T value) => value is IComparable<T>;

    public static string Sorted<T>(List<T> items)
    {
        items.Sort();
        return string.Join(' ', items);
    }
}
