using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

// Only the class Native is compiled to C.
static class Native
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Add(int first, int second) => first + second;

    public static int CallNative(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum = Add(sum, 1);
        return sum;
    }

    public static int CallInterpreted(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum = Interpreted.Add(sum, 1);
        return sum;
    }
}

static class Interpreted
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Add(int first, int second) => first + second;

    public static int CallNative(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum = Native.Add(sum, 1);
        return sum;
    }

    public static int CallInterpreted(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum = Add(sum, 1);
        return sum;
    }
}

static class Bridges
{
    const int Calls = 100_000, Runs = 2000;

    static double Time(Func<int, int> loop)
    {
        long start = Stopwatch.GetTimestamp();
        if (loop(Calls) != Calls)
            throw new InvalidOperationException(loop.Method + " gives the wrong sum");
        return Stopwatch.GetElapsedTime(start).TotalNanoseconds / Calls;
    }

    // The loops take turns, so that a slow spell of the machine falls on all alike.
    static void Main()
    {
        (string Name, Func<int, int> Loop, double Best)[] kinds =
        [
            ("interpreted to interpreted", Interpreted.CallInterpreted, double.MaxValue),
            ("interpreted to native", Interpreted.CallNative, double.MaxValue),
            ("native to interpreted", Native.CallInterpreted, double.MaxValue),
            ("native to native", Native.CallNative, double.MaxValue),
        ];
        for (int run = 0; run < Runs; run++)
            foreach (ref var kind in kinds.AsSpan())
                kind.Best = Math.Min(kind.Best, Time(kind.Loop));
        foreach (var (name, _, best) in kinds)
            Console.WriteLine(FormattableString.Invariant($"{best} {name}"));
    }
}
