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
    const int Calls = 100_000, Runs = 200;

    static void Time(string name, Func<int, int> loop)
    {
        TimeSpan best = TimeSpan.MaxValue;
        for (int run = 0; run < Runs; run++)
        {
            long start = Stopwatch.GetTimestamp();
            if (loop(Calls) != Calls)
                throw new InvalidOperationException(name + " gives the wrong sum");
            TimeSpan elapsed = Stopwatch.GetElapsedTime(start);
            best = elapsed < best ? elapsed : best;
        }
        Console.WriteLine(FormattableString.Invariant($"{best.TotalNanoseconds / Calls} {name}"));
    }

    static void Main()
    {
        Time("interpreted to interpreted", Interpreted.CallInterpreted);
        Time("interpreted to native", Interpreted.CallNative);
        Time("native to interpreted", Native.CallInterpreted);
        Time("native to native", Native.CallNative);
    }
}
