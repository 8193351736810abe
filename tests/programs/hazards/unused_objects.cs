// An object with a finalizer is made, and finalized, even if nothing ever uses it.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Counted
{
    public static int Finalized;

    ~Counted() => Interlocked.Increment(ref Finalized);
}

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int Count = 1000;

    [MethodImpl(Apart)] static void Discard() => new Counted();
    [MethodImpl(Apart)] static void DiscardAny<T>() where T : new() => new T();
    [MethodImpl(Apart)] static void OnlyTest() => _ = (object)new Counted() is IDisposable;

    static void Main()
    {
        foreach (Action make in new Action[] { Discard, DiscardAny<Counted>, OnlyTest })
        {
            Counted.Finalized = 0;
            for (int i = 0; i < Count; i++) make();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            // A conservative collector may keep a few.
            Console.WriteLine($"{make.Method.Name}: {Counted.Finalized > Count / 2}");
        }
    }
}
