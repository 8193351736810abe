using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

// Each calls Begun once it is where the abort is to find it, and leaves in Log what it did.
public static class Endless
{
    public static string Log = "";
    static long counter;
    static int depth;
    static readonly object Gate = new();

    [DllImport("__Internal", EntryPoint = "begun")]
    public static extern void Begun();

    [DllImport("__Internal", EntryPoint = "call_back")]
    static extern void CallBack(Action action);

    public static string TakeLog() => Interlocked.Exchange(ref Log, "");

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Spin()
    {
        while (true) counter++;
    }

    // Nothing in the try block can throw.
    public static void Bare()
    {
        Begun();
        try { while (true) counter++; }
        finally { Log += "finally"; }
    }

    public static void BareCatch()
    {
        long rounds = 0;
        Begun();
        try { while (true) rounds++; }
        catch (ThreadAbortException) { Log += $"caught {rounds >= 0}"; throw; }
    }

    public static void BareFilter()
    {
        Begun();
        try { while (true) { } }
        catch (Exception e) when (e is ThreadAbortException) { Log += "caught"; throw; }
    }

    // The branch that polls follows the finally block, which must not run again.
    public static void Balanced()
    {
        depth = 0;
        Begun();
        try
        {
            while (true)
            {
                depth++;
                try { Step(); }
                finally { depth--; }
            }
        }
        finally { Log += $"depth {depth}"; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Step() => counter++;

    public static void Locked()
    {
        try { lock (Gate) { Begun(); Spin(); } }
        finally { Log += $"held {Monitor.IsEntered(Gate)}"; }
    }

    public static void Swallows()
    {
        try
        {
            while (true)
            {
                try { Begun(); Spin(); }
                catch (ThreadAbortException) { Log += "caught "; }
            }
        }
        finally { Log += "finally"; }
    }

    public static void LoopsInFinally()
    {
        try
        {
            try { Begun(); Spin(); }
            finally { Spin(); }
        }
        finally { Log += "finally"; }
    }

    static bool Never()
    {
        Spin();
        return true;
    }

    public static void LoopsInFilter()
    {
        try
        {
            try { Begun(); Spin(); }
            catch when (Never()) { Log += "caught"; }
        }
        finally { Log += "finally"; }
    }

    public static void Replaces()
    {
        while (true)
        {
            try
            {
                try { Begun(); Spin(); }
                finally { throw new FormatException(); }
            }
            catch (FormatException) { }
        }
    }

    public static void HidesInTasks()
    {
        Begun();
        while (true) new Task(Spin).RunSynchronously();
    }

    public static void RecursInFinally()
    {
        try { Begun(); Spin(); }
        finally { RecursInFinally(); RecursInFinally(); }
    }

    public static void OnlyThrows()
    {
        Begun();
        while (true)
        {
            try { throw new FormatException(); }
            catch { }
        }
    }

    public static void Sleeps()
    {
        try { Begun(); Thread.Sleep(Timeout.Infinite); }
        finally { Log += "finally"; }
    }

    public static void LoopsInFramework()
    {
        try { Begun(); Enumerable.InfiniteSequence(0L, 0L).Contains(1L); }
        finally { Log += "finally"; }
    }

    public static void LoopsInCallback()
    {
        CallBack(() => { Begun(); Spin(); });
        Spin();
    }

    public static void Naps() => Thread.Sleep(1);

    // These two go on until the abort has begun, and then for a while.
    [DllImport("__Internal", EntryPoint = "await_abort")]
    public static extern void AwaitAbort();

    public static void Linger()
    {
        Begun();
        AwaitAbort();
        for (int i = 0; i < 1000; i++) Step();
    }

    public static void InFinally()
    {
        try { Step(); }
        finally { Linger(); Log += "whole"; }
        Spin();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int SlowValue() => Slow.Value;

    public static void InInitializer()
    {
        SlowValue();
        Spin();
    }

    public static bool IsStuck = true;

    public static void InEndlessInitializer() => Log += Stuck.Value;

    public static void Unstick() => IsStuck = false;

    static class Slow
    {
        public static readonly int Value;
        static Slow() { Linger(); Value = 1; Log += "whole"; }
    }

    static class Stuck
    {
        public static readonly int Value;
        static Stuck() { if (IsStuck) { Begun(); Spin(); } Value = 7; }
    }
}

public static class Heap
{
    sealed class Loot { public long Gold; }

    static readonly List<Loot> Dropped = new(1000);

    public static void Drop()
    {
        for (int i = 0; i < 300; i++) Dropped.Add(new Loot { Gold = i });
    }
}

public static unsafe class Crashes
{
    [DllImport("__Internal", EntryPoint = "signal_self")]
    static extern void SignalSelf();

    static void Inner<T>() => SignalSelf();

    public static void Outer() => Inner<int>();
}

public static class Work
{
    public static long Sum(long rounds)
    {
        long sum = 1;
        for (long i = 0; i < rounds; i++) sum = sum * 31 % 1_000_003;
        return sum;
    }
}
