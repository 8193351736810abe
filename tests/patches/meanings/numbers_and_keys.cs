// What would change the meaning of values is refused. What may is let in with a warning.
using System;
using Graft;

Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.Warning, "Mood.Escape", "Mood.Sleep", "Cell.GetHashCode", "Item.GetHashCode");
Test.Expect("Idle,Escape,Hunt", () => string.Join(",", Enum.GetNames<Mood>()));
Test.TryPatch(args[1]);
Test.ExpectReported(PatchOutcome.Refused, "Mood.Idle", "Mood.Sleep", "Item.Stats");

enum Mood
{
#if V3
    Idle = 9, Escape = 1, Sleep = 7, Hunt = 3,
#elif V2
    Idle, Escape, Hunt = 3,
#else
    Idle, Flee, Sleep,
#endif
}

struct Cell
{
    public int X;
#if V2
    public override readonly int GetHashCode() => X;
#endif
}

sealed class Item
{
#if V3
    public (int Weight, int Price) Stats;
#else
    public (int Price, int Weight) Stats;
#endif
#if V2
    int Id => 2;
#else
    int Id => 1;
#endif
    public override int GetHashCode() => Id;
}
