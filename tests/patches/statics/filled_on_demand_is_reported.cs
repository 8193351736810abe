// A static that is filled on demand is state. The report says so if the edit bears on what fills it.
using System.Collections.Generic;
using Graft;

_ = Cache.Prices.Count + Cache.Levels()[0] + Cache.Names().Length + Cache.Costs[0] + Cache.Odds[0] + Cache.Doubled[0];
Test.Patch(args[0]);
Test.Expect("10 10 25", () => $"{Cache.Prices["sword"]} {Cache.Levels()[0]} {Cache.Calls}");
Test.ExpectReported(PatchOutcome.Warning, "Cache.prices", "Cache.levels", "Cache.costs", "Cache.odds", "Cache.doubled");

static class Cache
{
#if V2
    const int N = 25;
#else
    const int N = 10;
#endif
    static Dictionary<string, int> prices;
    static readonly int Base = N;
    static int[] levels, costs, odds, doubled;
    static string[] names;
    public static int Calls;

    public static Dictionary<string, int> Prices => prices ??= new() { ["sword"] = N };

    public static int[] Costs => costs ??= Build();

    public static int[] Doubled => doubled ??= [2 * Base];

    public static int[] Odds
    {
        get
        {
            if (odds is null) FillOdds();
            return odds;
        }
    }

    static void FillOdds() => odds = Build();

    static int[] Build() => [N];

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
