// Frames SHAPE LIVE_MB FRAMES: a game loop over a heap of some shape. Prints the longest stall and the 99.9th
// percentile of the frames' longest stalls, the mean frame, all in milliseconds, the peak resident MB, and how many
// major collections ran.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;

sealed class Entity
{
    public string? Name;
    public float[]? Mesh;
    public List<Entity>? Friends;
    public Entity? Next;
}

/// <summary>Keeps about a kilobyte alive in each of its places.</summary>
abstract class Shape(int places)
{
    static uint seed = 1;

    public int Places => places;

    public static int Random(int bound) => (int)((ulong)(seed = seed * 1664525 + 1013904223) * (uint)bound >> 32);

    public static Entity Make()
    {
        var entity = new Entity { Name = new string('e', 8 + Random(24)), Mesh = new float[40 + Random(160)], Friends = new(4) };
        for (int i = 0; i < 4; i++) entity.Friends.Add(new Entity { Next = entity });
        return entity;
    }

    public abstract void Replace(int place, Entity entity);

    /// <summary>What it does to the heap besides.</summary>
    public virtual void Stir() { }
}

class Table(int places) : Shape(places)
{
    protected readonly Entity[] entities = new Entity[places];

    public override void Replace(int place, Entity entity) => entities[place] = entity;
}

sealed class Shuffled(int places) : Table(places)
{
    public override void Stir()
    {
        for (int i = 0; i < 4; i++)
        {
            int a = Random(Places), b = Random(Places);
            (entities[a], entities[b]) = (entities[b], entities[a]);
        }
    }
}

/// <summary>One chain, which grows at its end and is dropped from its start.</summary>
sealed class Chain(int places) : Shape(places)
{
    Entity? first, last;
    int length;

    public override void Replace(int place, Entity entity)
    {
        last = last == null ? first = entity : last.Next = entity;
        if (++length > Places) first = first!.Next;
    }
}

sealed class Handles(int places) : Shape(places)
{
    readonly GCHandle[] strong = new GCHandle[places];
    readonly WeakReference[] weak = new WeakReference[places];

    public override void Replace(int place, Entity entity)
    {
        if (strong[place].IsAllocated) strong[place].Free();
        strong[place] = GCHandle.Alloc(entity);
        weak[place] = new WeakReference(entity);
    }

    public override void Stir() => GC.KeepAlive(weak[Random(Places)].Target);
}

static class Frames
{
    const int EntitiesPerFrame = 1024, KeptOneIn = 4, WarmUpFrames = 250;
    const double FrameMilliseconds = 4;

    static Entity? garbage;

    static Shape WithSleepingThreads(Shape shape)
    {
        for (int i = 0; i < 300; i++) new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        return shape;
    }

    static void Main(string[] words)
    {
        int places = int.Parse(words[1]) * 1024, frames = int.Parse(words[2]);
        bool allocates = words[0] != "nothing";
        Shape shape = words[0] switch
        {
            "shuffled" => new Shuffled(places),
            "chain" => new Chain(places),
            "handles" => new Handles(places),
            "threads" => WithSleepingThreads(new Table(places)),
            _ => new Table(places),
        };
        for (int place = 0; place < places; place++) shape.Replace(place, Shape.Make());
        GC.Collect();

        var stalls = new long[frames];
        int majors = GC.CollectionCount(2);
        long busy = 0, start = Stopwatch.GetTimestamp();
        for (int frame = -WarmUpFrames; frame < frames; frame++)
        {
            long first = Stopwatch.GetTimestamp(), last = first, longest = 0;
            for (int i = 0; i < EntitiesPerFrame; i++)
            {
                if (allocates) garbage = Shape.Make();
                else Thread.SpinWait(8);
                if (allocates && i % KeptOneIn == 0) shape.Replace(Shape.Random(places), garbage!);
                shape.Stir();
                long now = Stopwatch.GetTimestamp();
                longest = Math.Max(longest, now - last);
                last = now;
            }
            if (frame >= 0) (stalls[frame], busy) = (longest, busy + last - first);
            double due = (frame + WarmUpFrames + 1) * FrameMilliseconds;
            Thread.Sleep((int)Math.Max(due - Stopwatch.GetElapsedTime(start).TotalMilliseconds, 0));
        }
        Array.Sort(stalls);
        double unit = 1000.0 / Stopwatch.Frequency;
        long peak = Process.GetCurrentProcess().PeakWorkingSet64 >> 20;
        Console.WriteLine(FormattableString.Invariant(
            $"{stalls[^1] * unit} {stalls[(int)(frames * 0.999) - 1] * unit} {busy * unit / frames} {peak} {GC.CollectionCount(2) - majors}"));
        GC.KeepAlive(shape);
    }
}
