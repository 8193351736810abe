// A static that is filled on demand is state. The report says so if the statement that fills it is edited.
using System.Collections.Generic;
using Graft;

_ = Cache.Prices.Count + Cache.Levels()[0] + Cache.Names().Length;
Test.Patch(args[0]);
Test.Expect("10 10 25", () => $"{Cache.Prices["sword"]} {Cache.Levels()[0]} {Cache.Calls}");
Test.ExpectReported(PatchOutcome.Warning, "Cache.prices", "Cache.levels");

static class Cache
{
#if V2
    const int N = 25;
#else
    const int N = 10;
#endif
    static Dictionary<string, int> prices;
    static int[] levels;
    static string[] names;
    public static int Calls;

    public static Dictionary<string, int> Prices => prices ??= new() { ["sword"] = N };

    public static int[] Levels()
    {
        if (levels == null)
            levels = [N];
        Names();
        return levels;
    }

    public static string[] Names()
    {
        Calls = N;
        names ??= ["ann"];
        return names;
    }
}
