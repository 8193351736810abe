// A collection ends whatever kind of loop another thread is in, and counted loops that go in runs count right.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

public static class Program
{
    public static volatile bool Spinning, Stop;
    static readonly Exception Thrown = new InvalidOperationException();

    static void CollectDuring(string name, Action spin)
    {
        Spinning = Stop = false;
        var thread = new Thread(() => spin());
        thread.Start();
        while (!Spinning) Thread.Sleep(1);
        GC.Collect();
        Interlocked.MemoryBarrierProcessWide();
        Stop = true;
        thread.Join();
        Console.WriteLine(name);
    }

    static bool GoesOn() { Spinning = true; return !Stop; }
    [MethodImpl(MethodImplOptions.NoInlining)] static bool GoesOnInALeaf() { Spinning = true; return !Stop; }

    static void Plain() { while (GoesOn()) { } }
    static void CallsALeaf() { while (GoesOnInALeaf()) { } }
    [MethodImpl(MethodImplOptions.NoOptimization)] static void Unoptimized() { while (!Stop) Spinning = true; }
    static void Counted(long end) { for (long i = 0; i < end; i++) { Spinning = true; if (Stop) break; } }
    static void Wraps(int last) { for (int i = last - 5; i <= last; i += 3) { Spinning = true; if (Stop) break; } }
    static void Recurses(int depth) { Spinning = true; if (depth > 0 && !Stop) { Recurses(depth - 1); Recurses(depth - 1); } }

    static void Irreducible(bool startsLate)
    {
        if (startsLate) goto late;
        early: Spinning = true;
        late: if (!Stop) goto early;
    }

    static void Switches(int state)
    {
        while (true)
            switch (state)
            {
                case 0: Spinning = true; state = 1; continue;
                case 1: state = Stop ? 3 : 2; continue;
                case 2: state = 0; continue;
                default: return;
            }
    }

    static void Throws()
    {
        again:
        try { Spinning = true; throw Thrown; }
        catch (InvalidOperationException) { if (!Stop) goto again; }
    }

    static void InAFilter()
    {
        static bool Waits() { while (!Stop) Spinning = true; return true; }
        try { throw Thrown; }
        catch (Exception) when (Waits()) { }
    }

    // Its only branch goes forward, and is not taken.
    static Action TailCalls()
    {
        var method = new DynamicMethod("Again", null, null, typeof(Program));
        var il = method.GetILGenerator();
        var end = il.DefineLabel();
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Volatile);
        il.Emit(OpCodes.Stsfld, typeof(Program).GetField(nameof(Spinning))!);
        il.Emit(OpCodes.Volatile);
        il.Emit(OpCodes.Ldsfld, typeof(Program).GetField(nameof(Stop))!);
        il.Emit(OpCodes.Brtrue, end);
        il.Emit(OpCodes.Tailcall);
        il.Emit(OpCodes.Call, method);
        il.Emit(OpCodes.Ret);
        il.MarkLabel(end);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Action>();
    }

    const MethodImplOptions Whole = MethodImplOptions.NoInlining;
    [MethodImpl(Whole)] static long Up(int from, int to) { long sum = 0; for (int i = from; i < to; i++) sum += i; return sum; }
    [MethodImpl(Whole)] static long UpTo(int from, int to) { long sum = 0; for (int i = from; i <= to; i += 7) sum += i; return sum; }
    [MethodImpl(Whole)] static long Down(int from, int to) { long sum = 0; for (int i = from; to < i; i--) sum += i; return sum; }
    [MethodImpl(Whole)] static long Unsigned(uint from, uint to) { long sum = 0; for (uint i = from; i < to; i++) sum += i; return sum; }
    [MethodImpl(Whole)] static long UnsignedDown(ulong from, ulong to) { long sum = 0; for (ulong i = from; i > to; i--) sum += (long)i; return sum; }
    [MethodImpl(Whole)] static long TestedLast(int i, int to) { long sum = 0; do sum += i; while (++i < to); return sum; }

    static void Main()
    {
        CollectDuring("plain", Plain);
        CollectDuring("calls a leaf", CallsALeaf);
        CollectDuring("unoptimized", Unoptimized);
        CollectDuring("counted", () => Counted(long.MaxValue));
        CollectDuring("wraps", () => Wraps(int.MaxValue));
        CollectDuring("recurses", () => Recurses(100));
        CollectDuring("irreducible", () => Irreducible(true));
        CollectDuring("switches", () => Switches(0));
        CollectDuring("throws", Throws);
        CollectDuring("in a filter", InAFilter);
        CollectDuring("tail calls", TailCalls());

        foreach (int from in new[] { int.MinValue, -10_000, 0, 4095, int.MaxValue - 20_007 })
            foreach (int length in new[] { 0, 1, 4096, 20_000 })
            {
                int to = from + length;
                Console.WriteLine($"{Up(from, to)} {Up(to, from)} {UpTo(from, to)} {Down(to, from)} {TestedLast(from, to)} " +
                                  $"{Unsigned((uint)from, (uint)to)} {UnsignedDown((uint)from + (ulong)length, (uint)from)}");
            }
    }
}
