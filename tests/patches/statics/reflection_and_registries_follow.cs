// An initializer is edited also by what it reflects on or formats, and objects that refer to each other stay so.
using System;
using System.Collections.Generic;
using Graft;

Test.Expect("2 a1 sword:10:0,bow:7:1 True 1", Read);
Test.Patch(args[0]);
Test.Expect("3 b1 sword:25:0,bow:7:1,axe:9:2 True 0", Read);
Test.ExpectReported(PatchOutcome.Reinitialized, "Tables.Counts", "Tables.Label", "Tables.Lives", "Tables.Starter", "Weapon.All",
                    "Weapon.Sword", "Weapon.Bow", "Weapon.next");

static string Read() =>
    $"{Tables.Counts.Length} {Tables.Label} {string.Join(",", Weapon.All)} {Tables.Starter[0] == Weapon.All[1]} {Tables.Lives}";

#if V2
enum Element { Fire, Ice, Air }
#else
enum Element { Fire, Ice }
#endif

sealed class Tag(int number)
{
#if V2
    public override string ToString() => $"b{number}";
#else
    public override string ToString() => $"a{number}";
#endif
}

static class Tables
{
    public static readonly int[] Counts = new int[Enum.GetValues<Element>().Length];
    public static readonly string Label = $"{new Tag(1)}";
    public static readonly Weapon[] Starter = [Weapon.Bow];
#if V2
    public static int Lives = 0;
#else
    public static int Lives = 1;
#endif
}

sealed class Weapon
{
    static int next;
    public static readonly List<Weapon> All = [];
#if V2
    public static readonly Weapon Sword = new("sword", 25), Bow = new("bow", 7), Axe = new("axe", 9);
#else
    public static readonly Weapon Sword = new("sword", 10), Bow = new("bow", 7);
#endif
    readonly string text;

    Weapon(string name, int damage)
    {
        text = $"{name}:{damage}:{next++}";
        All.Add(this);
    }

    public override string ToString() => text;
}
