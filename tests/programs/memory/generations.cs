// Young objects die young, old ones only in a full collection, and the GC class says which is which.
using System;
using System.Linq;
using System.Runtime.CompilerServices;

static class Program
{
    const int Count = 100;

    static object[] kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference[] Make()
    {
        kept = Enumerable.Range(0, Count).Select(n => (object)new int[n]).ToArray();
        return kept.Select(each => new WeakReference(each)).ToArray();
    }

    // A stale word on a stack may keep a few.
    static string Fate(WeakReference[] watched) =>
        watched.Count(each => each.IsAlive) switch { Count => "alive", < 10 => "dead", _ => "mixed" };

    static string Counted(Action collect)
    {
        int young = GC.CollectionCount(0), old = GC.CollectionCount(GC.MaxGeneration);
        collect();
        return $"{GC.CollectionCount(0) > young} {GC.CollectionCount(GC.MaxGeneration) > old}";
    }

    static void Main()
    {
        GC.Collect();
        GC.TryStartNoGCRegion(1 << 20);
        WeakReference[] watched = Make();
        Console.WriteLine($"new: {GC.GetGeneration(kept)}");
        Array.Clear(kept);
        GC.EndNoGCRegion();
        Console.WriteLine($"young collection: {Counted(() => GC.Collect(0))[..4]} {Fate(watched)}");

        watched = Make();
        GC.Collect();
        Console.WriteLine($"full collection: {Counted(GC.Collect)} {GC.GetGeneration(kept)} {Fate(watched)}");
        Array.Clear(kept);
        GC.Collect();
        Console.WriteLine($"dropped: {Fate(watched)}");

        long before = GC.GetTotalMemory(true);
        kept = Enumerable.Range(0, 10_000).Select(_ => (object)new byte[900]).ToArray();
        Console.WriteLine($"megabytes: {(GC.GetTotalMemory(true) - before + 500_000) / 1_000_000 == 9}");
        Array.Clear(kept);
        Console.WriteLine($"given back: {GC.GetTotalMemory(true) - before < 500_000}");
    }
}
