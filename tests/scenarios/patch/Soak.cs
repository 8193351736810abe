// Built with and without V2. Eight threads allocate, patch and unload for so many seconds, and check all that they
// read. Prints the faults, the patches, the unloaded contexts, and the most resident KB in each sixth of the time.
// Usage: Soak.dll SECONDS V1.dll V2.dll
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

sealed class Item(int seed)
{
    public readonly int Seed = seed;
    public readonly string Name = seed.ToString();
    public readonly long[] Numbers = Enumerable.Repeat((long)seed, seed % 61 == 0 ? seed % 9000 : seed % 40).ToArray();
    public readonly List<(int Key, object Box)> Pairs = [(seed, seed), (-seed, -seed)];
    public Item Friend;
#if V2
    public string Added;

    public bool Touch() => (Added ??= Name) == Name;
#else
    public bool Touch() => Name.Length > 0;
#endif

    public bool IsWhole() =>
        Name == Seed.ToString() && !Numbers.AsSpan().ContainsAnyExcept(Seed) && Pairs.All(pair => pair.Key.Equals(pair.Box)) && Touch();
}

sealed class Mourner(Item item)
{
    ~Mourner() => Soak.Expect(item.IsWhole());
}

public static class Soak
{
    const int Threads = 8, Parts = 6;
    static readonly TimeSpan BetweenPatches = TimeSpan.FromMilliseconds(250);

    static readonly Item[] world = new Item[20_000];
    static readonly WeakReference<Item>[] watched = new WeakReference<Item>[1000];
    static readonly ConditionalWeakTable<Item, string> labels = new();
    static readonly Lock patching = new();
    static byte[][] builds;
    static long lastPatch;
    static int faults, patches, unloaded;
    static volatile bool stop;

    public static void Expect(bool holds)
    {
        if (!holds) Interlocked.Increment(ref faults);
    }

    // This runs in a collectible copy of the assembly.
    public static bool Visit(int seed) => Enumerable.Range(seed % 1000, 50).Select(each => new Item(each)).ToList().All(item => item.IsWhole());

    static void Allocate(Random random)
    {
        Item item = new(random.Next()), other = world[random.Next(world.Length)];
        Expect(other == null || other.IsWhole() && other.Friend?.IsWhole() != false);
        switch (random.Next(40))
        {
            case < 8: world[random.Next(world.Length)] = item; break;
            case < 12 when other != null: other.Friend = item; break;
            case 12: _ = new Mourner(other ?? item); break;
            case 13: watched[random.Next(watched.Length)] = new(other ?? item, random.Next(2) == 0); break;
            case 14 when other != null: Expect(labels.GetValue(other, key => $"#{key.Seed}") == $"#{other.Name}"); break;
            case 15 when watched[random.Next(watched.Length)]?.TryGetTarget(out item) == true: Expect(item.IsWhole()); break;
        }
    }

    static void Patch()
    {
        lock (patching)
        {
            if (Stopwatch.GetElapsedTime(lastPatch) < BetweenPatches) return;
            Graft.HotUpdate.Apply(builds[++patches % 2]);
            lastPatch = Stopwatch.GetTimestamp();
        }
    }

    sealed class Epitaph
    {
        ~Epitaph() => Interlocked.Increment(ref unloaded);
    }

    sealed class Context() : AssemblyLoadContext(isCollectible: true)
    {
        public readonly Epitaph Epitaph = new();
    }

    static void LoadAndUnload(Random random)
    {
        var context = new Context();
        Type copy = context.LoadFromStream(new MemoryStream(builds[0])).GetType(nameof(Soak));
        Expect((bool)copy.GetMethod(nameof(Visit)).Invoke(null, [random.Next()]));
        context.Unload();
    }

    static void Work(object seed)
    {
        var random = new Random((int)seed);
        while (!stop)
        {
            for (int i = 0; i < 2000; i++) Allocate(random);
            Patch();
            LoadAndUnload(random);
        }
    }

    static void Main(string[] words)
    {
        var length = TimeSpan.FromSeconds(int.Parse(words[0]));
        builds = words[1..].Select(File.ReadAllBytes).ToArray();
        Thread[] threads = Enumerable.Range(0, Threads).Select(_ => new Thread(Work)).ToArray();
        for (int i = 0; i < Threads; i++) threads[i].Start(i);
        var peaks = new long[Parts];
        for (var clock = Stopwatch.StartNew(); clock.Elapsed is var now && now < length; Thread.Sleep(100))
        {
            ref long peak = ref peaks[(int)(Parts * (now / length))];
            peak = Math.Max(peak, Environment.WorkingSet >> 10);
        }
        stop = true;
        foreach (Thread thread in threads) thread.Join();
        for (int i = 0; i < 4; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Console.WriteLine($"{faults} {patches} {unloaded} {string.Join(' ', peaks)}");
    }
}
