// Prints the traces of exceptions from methods small enough to inline, once they and their callers are hot.
using System;
using System.Diagnostics;
using System.Linq;

interface IDivider { int Divide(int n); }

struct Divider : IDivider
{
    public int Divide(int n) => Traces.Leaf(n) + 1;
}

static class Traces
{
    static int finished;

    public static int Leaf(int n)
    {
        if (n < 0)
            Print(new StackTrace(true));
        return 100 / n;
    }

    static int Guarded<T>(T divider, int n) where T : IDivider
    {
        try
        {
            return divider.Divide(n) + 1;
        }
        finally
        {
            finished++;
        }
    }

    static int Outer(int n) => Guarded(new Divider(), n) + 1;

    static void Print(StackTrace trace) => Console.WriteLine(string.Join(" < ",
        trace.GetFrames().Select(frame => $"{frame.GetMethod().Name}:{frame.GetFileLineNumber()}")));

    static void Main()
    {
        for (int i = 20000; i >= -1; i--)
        {
            try
            {
                Outer(i);
            }
            catch (DivideByZeroException error)
            {
                Print(new StackTrace(error, true));
            }
        }
    }
}
