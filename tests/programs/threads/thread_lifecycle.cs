// A thread's states, its misuse, interruption, and which threads keep the program running.
using System;
using System.Threading;

static class Program
{
    static string Outcome(Action action)
    {
        try { action(); return "returned"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static void UntilBlocked(Thread thread) =>
        SpinWait.SpinUntil(() => thread.ThreadState.HasFlag(ThreadState.WaitSleepJoin));

    static void Interrupt(string name, Action block)
    {
        string outcome = null;
        var thread = new Thread(() => outcome = Outcome(block));
        thread.Start();
        UntilBlocked(thread);
        thread.Interrupt();
        thread.Join();
        Console.WriteLine($"interrupted {name}: {outcome}");
    }

    static int Depth(int left) => left == 0 ? 0 : Depth(left - 1) + 1;

    static void Main()
    {
        Thread main = Thread.CurrentThread;
        Console.WriteLine($"main: {main.ThreadState} {main.IsBackground} {main.Priority} {main.IsThreadPoolThread}");
        Console.WriteLine($"one id: {main.ManagedThreadId == Environment.CurrentManagedThreadId}");

        using var gate = new ManualResetEvent(false);
        Thread seen = null;
        var worker = new Thread(argument => { seen = Thread.CurrentThread; gate.WaitOne(); }) { Name = "wörker", IsBackground = true };
        Console.WriteLine($"new: {worker.ThreadState} {worker.IsAlive} {Outcome(worker.Join)}");
        worker.Priority = ThreadPriority.Lowest;
        worker.Start(1);
        UntilBlocked(worker);
        Console.WriteLine($"blocked: {worker.ThreadState} {worker.IsAlive} {worker.Join(5)} {Outcome(worker.Start)}");
        Console.WriteLine($"itself: {seen == worker} {seen.Name} {seen.Priority} {seen.ManagedThreadId != main.ManagedThreadId}");
        Console.WriteLine($"bad priority: {Outcome(() => worker.Priority = (ThreadPriority)9)}");
        gate.Set();
        worker.Join();
        Console.WriteLine($"ended: {worker.ThreadState} {worker.IsAlive} {worker.Join(0)} {Outcome(worker.Start)}");
        Console.WriteLine($"ended: {Outcome(() => _ = worker.IsBackground)} {Outcome(() => worker.Priority = ThreadPriority.Normal)}");

        object monitor = new();
        gate.Reset();
        Interrupt("sleep", () => Thread.Sleep(Timeout.Infinite));
        Interrupt("join", main.Join);
        Interrupt("event", () => gate.WaitOne());
        Interrupt("wait", () => { lock (monitor) Monitor.Wait(monitor); });
        lock (monitor) Interrupt("enter", () => Monitor.Enter(monitor));
        main.Interrupt();
        Console.WriteLine($"pending: {Outcome(() => Thread.Sleep(1))}, then {Outcome(() => Thread.Sleep(1))}");

        foreach ((int stackSize, int calls) in new[] { (128 << 10, 500), (64 << 20, 400_000) })
        {
            var deep = new Thread(() => Console.WriteLine($"depth: {Depth(calls)}"), stackSize);
            deep.Start();
            deep.Join();
        }

        new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        new Thread(() =>
        {
            Thread.Sleep(50);
            new Thread(() => { Thread.Sleep(20); Console.WriteLine("the last foreground thread"); }).Start();
        }).Start();
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exit");
    }
}
