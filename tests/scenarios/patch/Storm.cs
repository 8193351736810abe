// Built with STEP0, STEP1 or STEP2. It takes the three builds in turn, a thousand times, while four threads call
// what they change. Usage: Storm.dll STEP0.dll STEP1.dll STEP2.dll
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

class Rules
{
#if STEP0
    public const int Step = 0;
#elif STEP1
    public const int Step = 1;
    static readonly List<int> Seen = [Step];
    int calls;
    public override int GetHashCode() => Seen[0] + ++calls;
#else
    public const int Step = 2;
#endif

    public static int Inlined() => Step;
    public virtual int Virtual<T>() => Inlined() == Step ? Step : Inlined();
    public static int Lambda() => Enumerable.Range(0, 3).Select(_ => Step).First();
    public static async Task<int> Async() => await Task.FromResult(Step);

    // It may go on in a later build, so only its last round counts.
    public static int Loop()
    {
        int digits = 0;
        for (int i = 0; i < 500; i++)
            digits = digits << 2 | Step;
        return digits & 3;
    }
}

static class Storm
{
    const int Patches = 1000, WarmUp = 200;
    // Patch number n has step n % 3. It may be in once `begun` is n, and is in once `finished` is.
    static volatile int begun, finished;
    static volatile bool stop;
    static int faults;
    static long calls;

    // The earliest patch that the step can be from, which may not come before one that this thread has seen.
    static void Check(ref int latest, int floor, int step)
    {
        int patch = Math.Max(latest, floor);
        patch += (step - patch % 3 + 3) % 3;
        if (patch > begun)
            Interlocked.Increment(ref faults);
        else
            latest = patch;
    }

    static void Work()
    {
        var rules = new Rules();
        for (int latest = 0; !stop; Interlocked.Increment(ref calls))
        {
            Check(ref latest, finished, Rules.Inlined());
            Check(ref latest, finished, rules.Virtual<string>());
            Check(ref latest, finished, Rules.Lambda());
            Check(ref latest, finished, Rules.Async().Result);
            Check(ref latest, finished, Rules.Loop());
            GC.KeepAlive(rules.GetHashCode());
            Thread.Yield();
        }
    }

    record struct HeapUse(long Arena, long A, long B, long C, long Mapped, long D, long E, long Allocated, long F, long G);

    [DllImport("libc")]
    static extern HeapUse mallinfo2();

    // Not the whole resident size: the collector's heap grows and shrinks in steps as large as the whole allowance.
    static long BytesInUse()
    {
        long managed = GC.GetTotalMemory(true);
        try
        {
            HeapUse native = mallinfo2();
            return managed + native.Allocated + native.Mapped;
        }
        catch (EntryPointNotFoundException) // Only glibc has it.
        {
            return managed + Environment.WorkingSet - GC.GetGCMemoryInfo().TotalCommittedBytes;
        }
    }

    static void Main(string[] args)
    {
        byte[][] builds = args.Select(File.ReadAllBytes).ToArray();
        Thread[] threads = Enumerable.Range(0, 4).Select(_ => new Thread(Work)).ToArray();
        foreach (Thread thread in threads)
            thread.Start();
        long before = 0;
        for (int patch = 1; patch <= WarmUp + Patches; patch++)
        {
            begun = patch;
            Graft.HotUpdate.Apply(builds[patch % 3]);
            finished = patch;
            for (long end = Interlocked.Read(ref calls) + 8; Interlocked.Read(ref calls) < end;)
                Thread.Yield();
            if (patch == WarmUp)
                before = BytesInUse();
        }
        long growth = (BytesInUse() - before) / Patches;
        stop = true;
        foreach (Thread thread in threads)
            thread.Join();
        Console.WriteLine($"{faults} {growth}");
    }
}
