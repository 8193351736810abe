// A library that Campaign's tables are made from. V2 edits it.
using System;
using System.Collections.Generic;

public sealed class Item(int damage)
{
#if V2
    public int Damage { get; } = damage + 100;
#else
    public int Damage { get; } = damage;
#endif
}

public static class Rules
{
#if V2
    public static readonly int[] Levels = [25];
    public static int Coins = 25;
    public static readonly int Seed = 25 + Environment.TickCount;
    [Graft.KeepOnEdit] public static readonly List<int> Pinned = [25];
#else
    public static readonly int[] Levels = [10];
    public static int Coins = 10;
    public static readonly int Seed = 10 + Environment.TickCount;
    [Graft.KeepOnEdit] public static readonly List<int> Pinned = [10];
#endif
    public static readonly int Untouched = int.Parse("1");

    public static void Spend() => Coins--;
}

public static class Assets
{
    public static string Read(System.Reflection.Assembly assembly, string name)
    {
        using var reader = new System.IO.StreamReader(assembly.GetManifestResourceStream(name));
        return reader.ReadToEnd();
    }
}

public class Singleton<T> where T : new()
{
    public static readonly T Instance = new();
}
