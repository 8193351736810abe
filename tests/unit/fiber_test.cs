using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

public static class Jobs
{
    [DllImport("__Internal", SetLastError = true)] static extern void yield_job(int error);
    [DllImport("__Internal", EntryPoint = "yield_named")] static extern void Yield(string name);
    [DllImport("__Internal")] static extern int call_on_another_fiber();

    [ThreadStatic] static string? mine;

    public static int Id() => Environment.CurrentManagedThreadId;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Build() =>
#if V2
        2;
#else
        1;
#endif

    // Each level goes through the runtime's C, and so takes room on the C stack.
    public static int Descend(int depth) =>
        depth == 0 ? 0 : 1 + (int)typeof(Jobs).GetMethod(nameof(Descend))!.Invoke(null,
            System.Reflection.BindingFlags.DoNotWrapExceptions, null, new object[] { depth - 1 }, null)!;

    public static int Nest()
    {
        var kept = new string('k', 3);
        return call_on_another_fiber() + kept.Length;
    }

    public static int Collect()
    {
        var kept = new[] { 40, 2 };
        GC.Collect();
        return kept[0] + kept[1];
    }

    static bool YieldInFilter() { yield_job(0); return true; }

    static void Throw(int id)
    {
        try { yield_job(0); throw new FormatException(id.ToString()); }
        finally { Yield("finally"); }
    }

    // Goes on until a round has run in the second build. Gives 0, or the number of the check that failed.
    public static int Run()
    {
        int id = Id();
        var thread = Thread.CurrentThread;
        object gate = new object(), held = new[] { id };
        var weak = new WeakReference(held);
        mine = id.ToString();
        for (int build = 0; build != 2;)
        {
            build = Build();
            lock (gate)
            {
                yield_job(id + 100);
                if (Marshal.GetLastPInvokeError() != id + 100) return 1;
                if (!Monitor.IsEntered(gate)) return 2;
            }
            try { Throw(id); return 3; }
            catch (FormatException caught) when (YieldInFilter())
            {
                if (caught.Message != mine || !caught.StackTrace!.Contains("Jobs.Throw")) return 4;
            }
            if (Id() != id || Thread.CurrentThread != thread) return 5;
            if (weak.Target != held || ((int[])held)[0] != id) return 6;
        }
        return 0;
    }
}
