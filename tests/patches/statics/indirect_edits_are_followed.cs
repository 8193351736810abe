// An initializer takes an edit that it reaches through another static's delegate or object, or through `new T()`.
#define DEBUG
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using Graft;

Check(10);
_ = Unseen.Made;
Test.Patch(args[0]);
Check(25);
Test.ExpectReported(PatchOutcome.NoEffect);
Test.ExpectReported(PatchOutcome.Warning, "Unseen.Made");

static void Check(int n)
{
    Test.Expect($"{n} {n} {n}", () => $"{Early.Value} {Formulas.Damage(1)} {Late.Value}");
    Test.Expect($"{n} {n} {n}", () => $"{Tables.Label} {Tables.Inherited} {Tables.Listed[0]}");
    Test.Expect($"{n} {n} {n}", () => $"{Single<Tuning>.Instance.Speeds[0]} {Tables.Made.Speeds[0]} {Tables.Cost}");
}

static class Build
{
#if V2
    public const int N = 25;
#else
    public const int N = 10;
#endif
}

static class Early { public static readonly int Value = Formulas.Damage(1); }

static class Formulas { public static readonly Func<int, int> Damage = level => level * Build.N; }

static class Late { public static readonly int Value = Formulas.Damage(1); }

class Tag { public override string ToString() => $"{Build.N}"; }

sealed class Badge : Tag;

sealed class Bag : IEnumerable<int>
{
    IEnumerator<int> IEnumerable<int>.GetEnumerator() { yield return Build.N; }
    IEnumerator IEnumerable.GetEnumerator() => throw new NotSupportedException();
}

sealed class Tuning
{
    public readonly List<int> Speeds = [];

    public Tuning()
    {
        Speeds.Add(Build.N);
        Debug.Assert(Speeds[0] > 0);
    }
}

static class Single<T> where T : new() { public static readonly T Instance = new(); }

sealed class CostAttribute(int coins) : Attribute { public int Coins => coins; }

enum Weapon { [Cost(Build.N)] Sword }

static class Tables
{
    static readonly Tag Tag = new();
    public static readonly string Label = $"{Tag}", Inherited = new Badge().ToString();
    public static readonly int[] Listed = new Bag().ToArray();
    public static readonly Tuning Made = Make<Tuning>();
    public static readonly int Cost = typeof(Weapon).GetField("Sword").GetCustomAttribute<CostAttribute>().Coins;

    static T Make<T>() where T : new() => new();
}

static class Unseen { public static readonly object Made = Activator.CreateInstance(typeof(Tuning)); }
