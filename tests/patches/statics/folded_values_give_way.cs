// Hot code that had folded a readonly static sees its new value, also in a loop that is running.
using System;
using System.Runtime.CompilerServices;

Test.Expect("10 2 10", () => Tuning.Describe());
for (int i = 0; i < 5000; i++)
    Tuning.Hit();
Test.Expect("25 4 25", () => Loop(args[0]));
Test.Expect("29", () => Tuning.Hit());

static string Loop(string path)
{
    for (int round = 0; ; round++)
    {
        int damage = Tuning.Damage, levels = Tuning.Levels.Length, first = Tuning.Levels[0];
        if (round > 30000)
            return $"{damage} {levels} {first}";
        Tick(round, path);
    }
}

[MethodImpl(MethodImplOptions.NoInlining)]
static void Tick(int round, string path)
{
    if (round != 30000)
        return;
    Test.Patch(path);
    GC.Collect();
}

static class Tuning
{
#if V2
    public static readonly int Damage = 25;
    public static readonly int[] Levels = [25, 2, 3, 4];
#else
    public static readonly int Damage = 10;
    public static readonly int[] Levels = [10, 2];
#endif

    public static int Hit() => Damage + Levels.Length;
    public static string Describe() => $"{Damage} {Levels.Length} {Levels[0]}";
}
