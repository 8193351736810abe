// Methods that each run a known number of times.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Counts
{
    [MethodImpl(NoInlining)] static int Once() => 1;
    [MethodImpl(NoInlining)] static int Fifty(int n) => n + 1;
    [MethodImpl(NoInlining)] static int Thousand(int n) => n + 2;
    [MethodImpl(NoInlining)] static int Often(int n) => n + 3;
    [MethodImpl(NoOptimization)] static int Never(int n) => n + 4;
    [MethodImpl(AggressiveOptimization | NoInlining)] static int AtOnce() => Inlined() + Once() + Never(0);
    static int Inlined() => 5;

    static void Main()
    {
        long sum = AtOnce();
        for (int i = 0; i < 10000; i++)
            sum += Often(i) + Never(i) + (i < 1000 ? Thousand(i) : 0) + (i < 50 ? Fifty(i) : 0);
        Console.WriteLine(sum);
    }
}
