// Statics that still hold what their initializers gave them take the edited initializers.
using System.Collections.Generic;

_ = Tuning.Describe();
Test.Patch(args[0]);
Test.Expect("4 levels, the last 90; sword 25; speed 3", Tuning.Describe);

static class Tuning
{
#if V2
    static readonly int[] Experience = [10, 20, 40, 90];
    static readonly Dictionary<string, int> Damage = new() { ["sword"] = 25, ["bow"] = 7 };
    static float speed = 3;
#else
    static readonly int[] Experience = [10, 20];
    static readonly Dictionary<string, int> Damage = new() { ["sword"] = 10 };
    static float speed = 2;
#endif

    public static object Describe() => $"{Experience.Length} levels, the last {Experience[^1]}; sword {Damage["sword"]}; speed {speed}";
}
