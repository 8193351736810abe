// The order of events when objects die. "Most" is over 90%, so a conservative collector passes.
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ConstrainedExecution;
using System.Threading;

class Phoenix(int lives)
{
    public static readonly ConcurrentBag<Phoenix> Risen = [];
    public static int Deaths;
    public readonly string Feather = "feather" + lives;

    ~Phoenix()
    {
        Deaths++;
        if (--lives == 0) return;
        Risen.Add(this);
        GC.ReRegisterForFinalize(this);
    }
}

class Descriptor : CriticalFinalizerObject
{
    public bool IsClosed;
    ~Descriptor() => IsClosed = true;
}

class Writer
{
    public static int Flushed, FlushedLate;
    public static string ThreadName;
    readonly Descriptor descriptor = new();

    ~Writer()
    {
        Flushed++;
        if (descriptor.IsClosed) FlushedLate++;
        ThreadName = $"{Thread.CurrentThread.IsBackground} {Thread.CurrentThread.IsThreadPoolThread}";
        GC.WaitForPendingFinalizers();
    }
}

static class Program
{
    const int Count = 300;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T[] Many<T>(Func<int, T> make) => Enumerable.Range(0, Count).Select(make).ToArray();

    static bool Most(int count) => count > Count * 9 / 10;
    static bool MostlyDead(WeakReference[] references) => Most(references.Count(weak => !weak.IsAlive));

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    static void Resurrection()
    {
        var tracking = new WeakReference[Count];
        var notes = new ConditionalWeakTable<Phoenix, string>();
        var brief = Many(n =>
        {
            var phoenix = new Phoenix(2);
            notes.Add(phoenix, new string('n', 3));
            tracking[n] = new WeakReference(phoenix, trackResurrection: true);
            return new WeakReference(phoenix);
        });
        Collect();
        Console.WriteLine($"first death: {Most(Phoenix.Deaths)}, short {MostlyDead(brief)}, tracking {tracking.Count(weak => weak.IsAlive)}");
        Console.WriteLine($"intact: {Many(n => tracking[n].Target is Phoenix { Feather: "feather2" } p && notes.TryGetValue(p, out string note) && note == "nnn").Count(intact => intact)}");
        Phoenix.Risen.Clear();
        Collect();
        Collect();
        Console.WriteLine($"second death: {Most(Phoenix.Deaths / 2)}, tracking {MostlyDead(tracking)}");
    }

    static void Chains()
    {
        var table = new ConditionalWeakTable<object, object>();
        var heads = new object[Count];
        var tails = Many(n =>
        {
            object tail = new(), head = tail;
            for (int link = 0; link < 5; link++)
            {
                object key = new();
                table.Add(key, head);
                head = key;
            }
            heads[n] = head;
            return new WeakReference(tail);
        });
        Collect();
        Console.WriteLine($"chains held by their heads: {tails.Count(weak => weak.IsAlive)}");
        Array.Clear(heads);
        Collect();
        Console.WriteLine($"chains dropped: {MostlyDead(tails)}");
        GC.KeepAlive(table);

        using var handle = new DependentHandle(table, "value");
        Console.WriteLine($"dependent handle: {handle.Target == table} {handle.Dependent}");
        Unsafe.AsRef(in handle).Target = null;
        Console.WriteLine($"without a target: {handle.TargetAndDependent == (null, null)}");
    }

    static void Main()
    {
        Resurrection();
        Chains();
        Many(_ => new Writer().GetHashCode());
        Collect();
        Console.WriteLine($"critical finalizers come last: {Most(Writer.Flushed)} {Writer.FlushedLate} on {Writer.ThreadName}");
    }
}
