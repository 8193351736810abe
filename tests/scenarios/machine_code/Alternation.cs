// Deep recursion that goes in and out of machine code at every level.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Alternation
{
    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    static long Compiled(int depth)
    {
        try { return depth == 0 ? throw new FormatException() : Interpreted(depth - 1) + 1; }
        catch (FormatException) when (depth == 1) { return 0; }
    }

    [MethodImpl(MethodImplOptions.NoOptimization | MethodImplOptions.NoInlining)]
    static long Interpreted(int depth) => Compiled(depth) + 2;

    static void Main()
    {
        Console.WriteLine(Compiled(40000));
        var thread = new Thread(() => Console.WriteLine(Compiled(1200)), 256 << 10);
        thread.Start();
        thread.Join();
    }
}
