// What the app has changed keeps its value, no side effect happens twice, and the report names each.
using System;
using System.Collections.Generic;
using Graft;

Game.Deep["orc"][0]++;
Game.Instance.Score = 3;
Game.Spend(0);
Game.Died += () => { };
Mixed.Earn();
Marked.Slider = 99;
_ = Loud.Value + Registered.Sword.Damage + Marked.Pinned + Broken.Price + Computed.Twice;
Test.Patch(args[0]);
Test.Expect("11 3 10 10 10", () => $"{Game.Deep["orc"][0]} {Game.Instance.Score} {Game.Instance.Lives} {Game.Coins} {Loud.Value}");
Test.Expect("reset,loud,sword,reset 10", () => $"{string.Join(",", Log.Lines)} {Registered.Sword.Damage}");
Test.Expect("25 11; 25 10 25; 10 20", () =>
    $"{Mixed.Speed} {Mixed.Gold}; {Marked.Slider} {Marked.Pinned} {Marked.Noisy}; {Broken.Price} {Computed.Twice}");
Test.ExpectReported(PatchOutcome.Reinitialized, "Mixed.Speed", "Marked.Slider", "Marked.Noisy");
Test.ExpectReported(PatchOutcome.NoEffect, "Game.Deep", "Game.Instance", "Game.Lives", "Game.Coins", "Loud.Value", "Loud", "Mixed.Gold",
                    "Registered.Sword", "Marked.Pinned", "Broken.Price", "Computed.Twice");

static class Build
{
#if V2
    public const int N = 25;
    public const string Price = "25?";
#else
    public const int N = 10;
    public const string Price = "10";
#endif
}

static class Log
{
    public static readonly List<string> Lines = [];

    public static int Note(string line, int value)
    {
        Lines.Add(line);
        return value;
    }
}

sealed class Game
{
    public static readonly Dictionary<string, int[]> Deep = new() { ["orc"] = [Build.N] };
    public static readonly Game Instance = new();
    public static int Coins = Build.N;
    public static event Action Died = () => { };
    public int Score, Lives = Build.N;

    public static void Spend(int coins)
    {
        Coins -= coins;
        Died();
    }
}

static class Loud
{
    public static readonly int Value = Log.Note("loud", Build.N);

    static Loud() => Console.Write(Build.N == 10 ? "" : "BAD: it ran again\n");
}

sealed class Registered
{
    public static readonly Registered Sword = new("sword", Build.N);
    public readonly int Damage;

    Registered(string name, int damage) => Damage = Log.Note(name, damage);
}

static class Mixed
{
    public static int Speed, Gold;

    static Mixed() => Start();

    static void Start() => (Speed, Gold) = (Build.N, Build.N);
    public static void Earn() => Gold++;
}

static class Marked
{
    [ResetOnEdit] public static int Slider { get; set; } = Build.N;
    [KeepOnEdit] public static readonly int Pinned = Build.N;
    [ResetOnEdit] public static readonly int Noisy = Log.Note("reset", Build.N);

    static Marked() { }
}

static class Broken
{
    public static readonly int Price = int.Parse(Build.Price);
}

static class Computed
{
    public static readonly int Twice = 2 * Marked.Pinned;
}
