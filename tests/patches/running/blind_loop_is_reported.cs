// A loop with no call and no volatile load cannot leave the code that it has inlined. It must then be reported.
// interpreted: only
using System.Linq;
using System.Threading;
using Graft;

new Thread(Worker.Spin) { IsBackground = true }.Start();
Wait(3_000_000);
Test.Patch(args[0]);
Wait(2);
bool isReported = Test.Report.Entries.Any(entry => entry is { Outcome: PatchOutcome.RunsOldCode, Name: "Worker.Damage" });
Test.Expect("True", () => isReported || Volatile.Read(ref Worker.Last) == 25);

static void Wait(long rounds)
{
    for (long end = Volatile.Read(ref Worker.Rounds) + rounds; Volatile.Read(ref Worker.Rounds) < end;)
        Thread.Yield();
}

static class Worker
{
    public static long Rounds;
    public static int Last;

#if V2
    static int Damage() => 25;
#else
    static int Damage() => 10;
#endif

    public static void Spin()
    {
        while (true)
        {
            Last = Damage();
            Volatile.Write(ref Rounds, Rounds + 1);
        }
    }
}
