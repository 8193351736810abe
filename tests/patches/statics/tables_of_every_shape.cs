// Untouched tables take their edits whatever they are made of, in each of several patches and on the way back.
using System;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Numerics;
using System.Text.RegularExpressions;
using Graft;

Check(10);
object same = Tables.Same;
foreach ((string build, int n) in new[] { (args[0], 25), (args[1], 40), (typeof(Tables).Assembly.Location, 10) })
{
    Test.Patch(build);
    Check(n);
    Test.ExpectReported(PatchOutcome.NoEffect);
    Test.Expect("True", () => same == Tables.Same);
}

static void Check(int n)
{
    Test.Expect($"{n} {n} {n} {n} {n} {n}", () =>
        $"{Tables.Items[0].Damage} {Tables.Nested["orc"][1][0]} {Tables.Grid[1, 1]} {Tables.Start.Health} {Tables.Gravity.Y} {Tables.Pair.Cost}");
    Test.Expect($"level {n}; {n} {n} {n} {n} {n}", () =>
        $"{Tables.Title}; {Tables.Curve[1]} {Tables.Frozen["a"]} {Tables.Fixed[0]} {Tables.Speed} {Tables.Prices.Values.Max()}");
    Test.Expect($"{n} {n} True {n} {n}", () =>
        $"{Tables.Commands["hit"]()} {Tables.Slow.Value.Damage} {Tables.Name.IsMatch($"x{n}")} {Tables.Rows[0]} {Tables.ByItem[Tables.Items[0]]}");
    Test.Expect($"{n} {n} {n} {2 * n} {n + 1}", () =>
        $"{Tables.ByKind[Kind.Blade][0].Damage} {Pool<int>.Size} {Pool<string>.Slots.Length} {Derived.Twice} {Derived.Recipes[0].Parts[0].Damage + 1}");
    Test.Expect($"{n} {n} {n}", () => $"{Shop.Stock["axe"]} {Shop.Squares[1]} {Shop.Viaduct[0]}");
}

enum Kind { Blade, Bow }

record Item(string Name, int Damage, Kind Kind = Kind.Blade);

record struct Stats(int Health, byte Level, string Title);

sealed class Recipe
{
    public List<Item> Parts { get; } = [];
    public Item Result { get; init; }
}

static class Build
{
#if V3
    public const int N = 40;
#elif V2
    public const int N = 25;
#else
    public const int N = 10;
#endif
}

static class Tables
{
    public static readonly object Same = new List<int> { 1, 2 };
    public static readonly List<Item> Items = [new("sword", Build.N), new("bow", 7, Kind.Bow)];
    public static readonly Dictionary<string, int[][]> Nested = new() { ["orc"] = [[1, 2, 3], [Build.N, 5, 6, 7]] };
    public static readonly int[,] Grid = { { 1, 2 }, { 3, Build.N } };
    public static readonly Stats Start = new(Build.N, 1, "novice");
    public static Vector3 Gravity = new(0, Build.N, 0);
    public static readonly (string Name, decimal Cost) Pair = ("rope", Build.N);
    public static readonly string Title = $"level {Build.N}";
    public static readonly int[] Curve = Enumerable.Range(0, 4).Select(level => level * Build.N).ToArray();
    public static readonly FrozenDictionary<string, int> Frozen = new Dictionary<string, int> { ["a"] = Build.N }.ToFrozenDictionary();
    public static readonly ImmutableArray<int> Fixed = [Build.N, 2, 3];
    public static float Speed { get; set; } = Build.N;
    public static readonly Dictionary<string, int> Prices = new() { ["sword"] = Build.N };
    public static readonly Dictionary<string, Func<int>> Commands = new()
    {
        ["say"] = () => { Console.WriteLine("BAD: a command ran"); return ++Presses; },
        ["hit"] = Hit(Build.N),
    };
    public static readonly Lazy<Item> Slow = new(() => new Item("staff", Build.N));
    public static readonly Regex Name = new("^x" + Build.N + "$");
    public static readonly int[] Rows = Generate().ToArray();
    public static readonly Dictionary<Item, int> ByItem = Items.ToDictionary(item => item, item => item.Damage);
    public static readonly Dictionary<Kind, List<Item>> ByKind = new() { [Kind.Blade] = [], [Kind.Bow] = [] };
    public static int Presses;

    static Tables()
    {
        foreach (Item item in Items)
            ByKind[item.Kind].Add(item);
    }

    static Func<int> Hit(int damage) => () => damage;

    static IEnumerable<int> Generate()
    {
        yield return Build.N;
    }
}

static class Pool<T>
{
    public static readonly int Size = Build.N;
    public static readonly T[] Slots = new T[Size];
}

static class Derived
{
    public static readonly int Twice = 2 * Tables.Start.Health;
    public static readonly List<Recipe> Recipes = [new() { Result = Tables.Items[1], Parts = { Tables.Items[0] } }];
}

static class Shop
{
    public static readonly Dictionary<string, int> Stock = [];
    public static readonly int[] Squares = new int[3];
    static readonly Func<int, int> Formula = level => level * Build.N;
    public static readonly int[] Viaduct = Enumerable.Range(1, 2).Select(Formula).ToArray();

    static Shop()
    {
        Add("axe", Build.N);
        for (int i = 0; i < Squares.Length; i++)
            Squares[i] = Fibonacci(i) * Build.N;
    }

    static void Add(string name, int count) => Stock[name] = count;
    static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
}
