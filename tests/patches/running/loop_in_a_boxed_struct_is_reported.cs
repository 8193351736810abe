// An unboxing stub may have inlined the struct's method, and with --jit has both register code and machine code.
// interpreted: only
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Graft;

for (int i = 0; i < 100; i++) Caller.Run(new Worker(), 3);
new Thread(() => Caller.Run(new Worker(), long.MaxValue)) { IsBackground = true }.Start();
Wait(10_000);
Test.Patch(args[0]);
Wait(2);
bool isReported = Test.Report.Entries.Any(entry => entry is { Outcome: PatchOutcome.RunsOldCode, Name: "Worker.Spin" });
Test.Expect("True", () => isReported || Volatile.Read(ref Worker.Last) == 25);

static void Wait(long rounds)
{
    for (long end = Volatile.Read(ref Worker.Rounds) + rounds; Volatile.Read(ref Worker.Rounds) < end;)
        Thread.Yield();
}

interface IWorker { void Spin(long rounds); }

static class Caller
{
    [MethodImpl(MethodImplOptions.NoOptimization | MethodImplOptions.NoInlining)]
    public static void Run(IWorker worker, long rounds) => worker.Spin(rounds);
}

struct Worker : IWorker
{
    public static long Rounds;
    public static int Last;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Spin(long rounds)
    {
        while (rounds-- > 0)
        {
#if V2
            Last = 25;
#else
            Last = 10;
#endif
            Volatile.Write(ref Rounds, Rounds + 1);
        }
    }
}
