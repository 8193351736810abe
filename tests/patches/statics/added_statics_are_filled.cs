// An added static is filled as the new static constructor fills it, and one that registers itself does so.
using System.Collections.Generic;

Tables.Old = Weapon.All.Count;
Test.Patch(args[0]);
Test.Expect("1 0,1,4,9 sword,axe", () => $"{Tables.Describe()} {string.Join(",", Weapon.All)}");

static class Tables
{
    public static int Old;
#if V2
    static readonly Dictionary<string, int> Prices = new();
    static readonly int[] Squares = new int[4];

    static Tables()
    {
        Prices["sword"] = 10;
        for (int i = 0; i < 4; i++) Squares[i] = i * i;
    }

    public static string Describe() => $"{Prices.Count} {string.Join(",", Squares)}";
#else
    static Tables() { }
    public static string Describe() => "";
#endif
}

sealed class Weapon
{
    public static readonly List<string> All = new();
    public static readonly Weapon Sword = new("sword");
#if V2
    public static readonly Weapon Axe = new("axe");
#endif
    Weapon(string name) => All.Add(name);
}
