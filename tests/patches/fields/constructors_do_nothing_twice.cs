// An added field's initializer takes nothing else from the constructor along, and new objects run it once.
using System.Collections.Generic;
using Graft;

var old = new Hero();
Test.Patch(args[0]);
Test.Expect("30 0 2 1", () => $"{old.Read()} {Hero.Log.Count}");
Test.Expect("30 1 2 2", () => $"{new Hero().Read()} {Hero.Log.Count}");
Test.ExpectReported(PatchOutcome.Warning, "Hero.level");

sealed class Hero
{
    public static readonly List<string> Log = [];
#if V2
    readonly int mana = 30;
    readonly int level;
    readonly int[] slots = new int[2];

    public Hero()
    {
        level++;
        slots[1] = 2;
        Log.Add($"born with {mana}");
    }

    public string Read() => $"{mana} {level} {slots[1]}";
#else
    public Hero() => Log.Add("born");

    public string Read() => "";
#endif
}
