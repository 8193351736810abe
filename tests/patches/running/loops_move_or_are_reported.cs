// Each method patches itself from inside its loop.
// tier 0: only
using System;
using System.Collections.Generic;
using System.Threading;
using Graft;

Loops.Builds = [typeof(Loops).Assembly.Location, .. args];
Test.Expect("x1 x2 y3! y4! 4", () => Loops.GainsTemporaries("x"));
Test.Expect("1122", Loops.ForEachInUsing);
Test.Expect("4 400", Loops.DeclarationsSwapped);
Test.Expect("aaabbbbbb", Loops.Nested);
Test.Expect("a c c", Loops.MissesAPatch);
Test.Expect("a b a", Loops.RolledBack);
Test.Expect("1 3", Loops.StackAllocated);
Test.Expect("aaa", Loops.GainsVariable);
Test.Expect("a a c", Loops.RecoversFromAVariable);
Test.Expect("1", Loops.Straight);
Test.Expect("b", Loops.OnAnotherThread);

static class Loops
{
#if V3
    const string Build = "c";
#elif V2
    const string Build = "b";
#else
    const string Build = "a";
#endif
    public static string[] Builds;

    static void Become(int build, params string[] old)
    {
        Test.Patch(Builds[build]);
        Test.ExpectReported(PatchOutcome.RunsOldCode, old);
    }

    // Goes back to the first build for the next method.
    static string Finish(object result)
    {
        Test.Patch(Builds[0]);
        return $"{result}";
    }

    public static string GainsTemporaries(string prefix)
    {
        var seen = new List<string>();
#if V2
        if (prefix.Length > 5) return $"{prefix.Length} is too long";
#endif
        long total = 0;
        for (int frame = 1; frame <= 4; frame++)
        {
            total++;
#if V2
            string mark = "?";
            if (frame > 0) mark = "!";
            seen.Add($"y{frame}{mark}");
#else
            seen.Add(prefix + frame);
#endif
            if (frame == 2) Become(1);
        }
        return Finish($"{string.Join(" ", seen)} {total}");
    }

    public static string ForEachInUsing()
    {
        using var text = new System.IO.StringWriter();
        foreach (int item in new List<int> { 1, 2, 3, 4 })
        {
            text.Write(Build == "a" ? 1 : 2);
            if (item == 2) Become(1);
        }
        return Finish(text);
    }

    public static string DeclarationsSwapped()
    {
#if V2
        int gold = 0, kills = 0;
#else
        int kills = 0, gold = 0;
#endif
        while (kills < 4)
        {
            kills += 1;
            gold += 100;
            if (gold == 200) Become(1);
        }
        return Finish($"{kills} {gold}");
    }

    public static string Nested()
    {
        string seen = "";
        for (int row = 0; row < 3; row++)
        {
            for (int column = 0; column < 3; column++)
                seen += Build;
            if (row == 0) Become(1);
        }
        return Finish(seen);
    }

    public static string MissesAPatch()
    {
        var seen = new List<string>();
        while (seen.Count < 3)
        {
            seen.Add(Build);
            if (seen.Count > 1) continue;
            Become(1);
            Become(2);
            Become(1);
            Become(2);
            GC.Collect();
        }
        return Finish(string.Join(" ", seen));
    }

    public static string RolledBack()
    {
        var seen = new List<string>();
        do
        {
            seen.Add(Build);
            Become(seen.Count % 2);
        }
        while (seen.Count < 3);
        return Finish(string.Join(" ", seen));
    }

    public static string StackAllocated()
    {
        Span<int> counts = stackalloc int[2];
        counts.Clear();
        for (int frame = 0; frame < 4; frame++)
        {
            counts[Build == "a" ? 0 : 1]++;
            if (frame == 0) Become(1);
        }
        return Finish($"{counts[0]} {counts[1]}");
    }

    public static string GainsVariable()
    {
        string seen = "";
#if V2
        var random = new Random();
#endif
        while (seen.Length < 3)
        {
#if V2
            seen += random.Next(1);
#else
            seen += Build;
#endif
            if (seen.Length == 1) Become(1, "Loops.GainsVariable");
        }
        return Finish(seen);
    }

    public static string RecoversFromAVariable()
    {
        var seen = new List<string>();
#if V2 && !V3
        var random = new Random();
#endif
        while (seen.Count < 3)
        {
#if V2 && !V3
            random.Next();
#endif
            seen.Add(Build);
            if (seen.Count == 1) Become(1, "Loops.RecoversFromAVariable");
            if (seen.Count == 2) Become(2);
        }
        return Finish(string.Join(" ", seen));
    }

    public static string Straight()
    {
        int seed = Environment.ProcessorCount > 0 ? 1 : 0;
#if V2
        int extra = seed + 1;
        int Local() => seed + extra;
#else
        int Local() => seed;
#endif
        Become(1, "Loops.Straight", "the local function Local in Loops.Straight");
        return Finish(Local());
    }

    static readonly SemaphoreSlim Go = new(0), Done = new(0);
    static string latest;

    static void Serve()
    {
        while (true)
        {
            latest = Build;
            Done.Release();
            Go.Wait();
        }
    }

    public static string OnAnotherThread()
    {
        new Thread(Serve) { IsBackground = true }.Start();
        Done.Wait();
        Become(1);
        Go.Release();
        Done.Wait();
        return Finish(latest);
    }
}
