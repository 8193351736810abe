// Recursion without end, in small frames and in very large ones.
using System;
using System.Runtime.CompilerServices;

static class Overflow
{
    [InlineArray(100_000)]
    struct Slab { long first; }

    static long Small(long n) => Small(n + 1) + n;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Touch(ref Slab slab) => slab[^1]++;

    static long Large(long n)
    {
        Slab slab = default;
        return Touch(ref slab) + Large(n + 1) + Touch(ref slab);
    }

    static void Main()
    {
        foreach (Func<long, long> dive in new Func<long, long>[] { Small, Large })
        {
            try { dive(0); }
            catch (StackOverflowException error) { Console.WriteLine(error.StackTrace.Contains(dive.Method.Name)); }
        }
    }
}
