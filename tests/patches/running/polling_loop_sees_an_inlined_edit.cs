// Another thread's loop makes no calls once it has inlined the edited method.
using System.Threading;

var polling = new Thread(Worker.Poll) { IsBackground = true };
polling.Start();
while (Volatile.Read(ref Worker.Rounds) < 3_000_000)
    Thread.Yield();
Test.Patch(args[0]);
Worker.Stop = true;
polling.Join();
Test.Expect("25", () => Worker.Last);

static class Worker
{
    public static volatile bool Stop;
    public static int Rounds, Last;

#if V2
    static int Damage() => 25;
#else
    static int Damage() => 10;
#endif

    public static void Poll()
    {
        for (bool isLast = false; !isLast; Rounds++)
        {
            isLast = Stop;
            Last = Damage();
        }
    }
}
