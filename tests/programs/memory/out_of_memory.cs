// Running out of memory is an exception, and the program goes on once it has let go.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

static class Program
{
    const ulong Limit = 200 << 20;

    static void Attempt(string name, Func<object> allocate)
    {
        string outcome = "allocated";
        try { allocate(); }
        catch (Exception e) { outcome = e.GetType().Name; }
        Console.WriteLine($"{name}: {outcome}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static object Fill(Func<object> allocate)
    {
        var kept = new List<object>();
        try { while (true) kept.Add(allocate()); }
        finally { kept.Clear(); }
    }

    static void Main()
    {
        Attempt("longer than any array", () => new byte[int.MaxValue]);
        Attempt("longer than any string", () => new string('x', int.MaxValue));

        AppContext.SetData("GCHeapHardLimit", Limit);
        GC.RefreshMemoryLimit();
        Console.WriteLine($"limit: {GC.GetGCMemoryInfo().TotalAvailableMemoryBytes >> 20}");
        Attempt("one large array", () => new long[Limit]);
        Attempt("many arrays", () => Fill(() => new byte[1 << 20]));
        Attempt("many arrays of references", () => Fill(() => new object[1 << 17]));
        Attempt("afterwards", () => new byte[1 << 20]);
    }
}
