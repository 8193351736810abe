// Runs a long loop in a frame that only just fits the stack. Inlining makes the optimized frame larger.
using System;
using System.Runtime.CompilerServices;

[InlineArray(400)] struct Large { long element; }
[InlineArray(100)] struct Small { long element; }

static unsafe class Program
{
    static string story;
    static bool isCleanedUp;

    static long Step(int i) { Small items = default; ((long*)&items)[i & 63] = i; return *(long*)&items; }

    static void Loop()
    {
        Large items = default;
        try
        {
            story = "started";
            for (int i = 0; i < 100000; i++) ((long*)&items)[i & 255] += Step(i);
            story = "finished";
        }
        finally { isCleanedUp = true; }
    }

    static void Descend()
    {
        try { Descend(); } catch (StackOverflowException) { }
        if ((object)story == null) Loop();
    }

    static void Main()
    {
        Step(1);
        Descend();
        Console.WriteLine(story + (isCleanedUp ? ", cleaned up" : ""));
    }
}
