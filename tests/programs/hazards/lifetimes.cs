// Objects that only an unusual kind of reference keeps alive, and loops that only another thread can end.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

class Tracked
{
    public static int Finalized;
    public long Value = 7;
    public bool IsGone;
    ~Tracked() { IsGone = true; Interlocked.Increment(ref Finalized); }
}
struct Wrapper { public byte Tag; public Tracked Inner; }
class Flags { public volatile bool Stop; public int Plain; public volatile Flags Next; }

static class Program
{
    static volatile int stage;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Churn()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        int sum = 0;
        for (int size = 1; size < 12; size++)
            for (int i = 0; i < 40; i++) { long[] junk = new long[size]; Array.Fill(junk, -1); sum += junk.Length; }
        return sum - sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static long[] Numbers() => [1, 2, 3, 4, 5];
    [MethodImpl(MethodImplOptions.NoInlining)] static long Add(long[] first, int zero, Wrapper second) => first[4] + zero + (second.Inner.IsGone ? -100 : 0);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Abandon() { for (int i = 0; i < 100; i++) new Tracked().Value++; }

    static long Interior() { ref long last = ref Numbers()[4]; return Churn() + last; }
    static long PastTheEnd() { ref long end = ref Unsafe.Add(ref Numbers()[4], 1); Churn(); return Unsafe.Add(ref end, -2); }
    static long Backwards() { Span<long> items = Numbers(); long sum = 0; for (int i = 104; i >= 100; i--) sum += items[i - 100] + Churn(); return sum; }
    static long PendingArguments() => Add(Numbers(), Churn(), new Wrapper { Inner = new(), Tag = (byte)Churn() });
    static long InBox() { ref Wrapper inside = ref Unsafe.Unbox<Wrapper>(new Wrapper { Inner = new() }); Churn(); return inside.Inner.IsGone ? -1 : inside.Inner.Value; }
    static long OnlyForHandler() { long[] items = Numbers(); try { return 1 / Churn(); } catch when (Churn() == 0) { return items[2]; } }
    static long WhileUnwinding() { try { try { throw new Exception(new string('x', 9)); } finally { Churn(); } } catch (Exception error) { return error.Message.Length; } }
    static long AcrossFinally() { return Made()[1]; static long[] Made() { try { return Numbers(); } finally { Churn(); } } }
    static long KeptAlive() { var kept = new Tracked(); var weak = new WeakReference(kept); Churn(); bool isAlive = weak.IsAlive; GC.KeepAlive(kept); return isAlive ? 1 : 0; }
    static unsafe long Disguised() { fixed (long* items = Numbers()) { long hidden = ~(long)items; Churn(); return ((long*)~hidden)[3]; } }
    static long NeverUsed() { int before = Tracked.Finalized; Abandon(); Churn(); return Tracked.Finalized - before > 50 ? 1 : 0; }

    static void Spin()
    {
        Flags flags = new();
        int local = 0;
        Thread spinner = new(() =>
        {
            stage = 1;
            while (!flags.Stop) { }
            stage = 2;
            while (Volatile.Read(ref local) == 0) { }
            stage = 3;
            while (flags.Plain == 0) Thread.MemoryBarrier();
            stage = 4;
            while (flags.Next is null) { }
            stage = flags.Next.Plain;
        });
        spinner.Start();
        Action[] releases = [() => flags.Stop = true, () => Volatile.Write(ref local, 1), () => flags.Plain = 1, () => flags.Next = new() { Plain = 9 }];
        for (int i = 0; i < releases.Length; i++)
        {
            while (stage <= i) Thread.Yield();
            GC.Collect();
            releases[i]();
        }
        spinner.Join();
        Console.WriteLine(stage);
    }

    static void Main()
    {
        Func<long>[] tests = [Interior, PastTheEnd, Backwards, PendingArguments, InBox, OnlyForHandler, WhileUnwinding, AcrossFinally, KeptAlive, Disguised, NeverUsed];
        foreach (var test in tests) Console.WriteLine($"{test.Method.Name}: {test()}");
        Spin();
    }
}
