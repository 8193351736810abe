// An initializer is not run again if it acts through Dispose, a finalizer, handlers, a closure, an `out` parameter,
// a shared Random or `new T()`.
using System;
using System.Collections.Generic;
using Graft;

Bus.Loaded += () => Log.Count++;
Bus.Hooks.Add(() => Log.Count++);
_ = Tables.Timed + Tables.Measured + Tables.Announced + Tables.Picks.Length + Tables.Sprite.Size + Unit.All.Count;
Test.Patch(args[0]);
GC.Collect();
GC.WaitForPendingFinalizers();
Test.Expect("4 2 2", () => $"{Log.Count} {Log.Lists["a"].Count} {Log.NextId()}");
Test.ExpectReported(PatchOutcome.NoEffect, "Tables.Timed", "Tables.Measured", "Tables.Announced", "Tables.Picks", "Tables.Sprite",
                    "Tables.Hooked", "Tables.Id", "Tables.Found", "Tables.FoundByHelper", "Unit.All", "Unit.First");
Test.Expect("1", () => Unit.All.Count);
Test.Expect("25", () => Tables.Pool.Size);

var twin = new Random(1);
twin.GetItems([1, 2, 3], 10);
Test.Expect($"{twin.Next()}", () => Log.Dice.Next());

static class Log
{
    public static int Count;
    public static readonly Random Dice = new(1);
    public static readonly Dictionary<string, List<int>> Lists = new() { ["a"] = [] };
    public static readonly Func<int> NextId = CountFrom(0);

    static Func<int> CountFrom(int last) => () => ++last;

    public static int Append(int value)
    {
        if (Lists.TryGetValue("a", out List<int> list)) list.Add(value);
        return value;
    }

    static bool TryFind(out List<int> list) => Lists.TryGetValue("a", out list);

    public static int AppendByHelper(int value)
    {
        if (TryFind(out List<int> list)) list.Add(value);
        return value;
    }
}

static class Bus
{
    public static event Action Loaded = delegate { };
    public static readonly int Capacity = Tables.N;
    public static readonly List<Action> Hooks = [() => { }];

    public static int Hook(int value)
    {
        foreach (Action hook in Hooks) hook();
        return value;
    }

    public static int Announce(int value)
    {
        Loaded();
        return value;
    }
}

class Scope : IDisposable { public void Dispose() => Log.Count++; }

sealed class Pool(int size) : Scope { public int Size => size; }

readonly struct Marker : IDisposable { public void Dispose() => Log.Count++; }

sealed class Texture(int size)
{
    public int Size => size;
    ~Texture() => Log.Count++;
}

sealed class Unit
{
    public static readonly List<int> All = [];
    public static readonly Unit First = Make<Unit>();

    public Unit() => All.Add(Tables.N);

    static T Make<T>() where T : new() => new();
}

static class Tables
{
#if V2
    public const int N = 25;
#else
    public const int N = 10;
#endif
    public static readonly int Timed = Time(), Measured = Measure(), Announced = Bus.Announce(N);
    public static readonly int Hooked = Bus.Hook(N), Id = Log.NextId() + N;
    public static readonly int Found = Log.Append(N), FoundByHelper = Log.AppendByHelper(N);
    public static readonly int[] Picks = Log.Dice.GetItems([1, 2, 3], N);
    public static readonly Texture Sprite = new(N);
    public static readonly Pool Pool = new(N);

    static IDisposable Begin() => new Pool(0);

    static int Time()
    {
        using (Begin()) return N;
    }

    static int Measure()
    {
        using (new Marker()) return N;
    }
}
