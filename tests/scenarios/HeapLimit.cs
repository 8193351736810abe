// Fills a heap that was limited from outside with small objects, twice.
using System;
using System.Runtime.CompilerServices;

class Link(Link next) { public readonly Link Next = next; }

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(Link[] chains)
    {
        for (int n = 0; n < 5_000_000; n++) chains[n % chains.Length] = new Link(chains[n % chains.Length]);
    }

    static void Main()
    {
        Console.WriteLine(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes);
        var chains = new Link[100];
        for (int round = 0; round < 2; round++)
            try { Fill(chains); }
            catch (OutOfMemoryException)
            {
                Array.Clear(chains);
                Console.WriteLine("full");
            }
    }
}
