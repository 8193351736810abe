// Another thread's call cannot take an edit, be it interpreted or native.
using System.Runtime.CompilerServices;
using System.Threading;
using Graft;

var thread = new Thread(Worker.Run);
thread.Start();
Worker.Started.Wait();
while ((thread.ThreadState & ThreadState.WaitSleepJoin) == 0)
    Thread.Yield();
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.RunsOldCode, "Worker.Run");
Worker.Go.Set();
thread.Join();
Test.Expect("1 2", () => Worker.Result);

static class Worker
{
#if V2
    const int Build = 2;
#else
    const int Build = 1;
#endif
    public static readonly ManualResetEventSlim Started = new(), Go = new();
    public static string Result;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Current() => Build;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        Started.Set();
        Go.Wait();
        Result = $"{Build} {Current()}";
    }
}
