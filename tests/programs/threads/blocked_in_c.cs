// A collection neither waits for a thread that is in C, nor interrupts its system call.
using System;
using System.Runtime.InteropServices;
using System.Threading;

static class Program
{
    struct Waited { public int Descriptor; public short Events, Happened; }

    [DllImport("libc")] static extern int pipe(int[] ends);
    [DllImport("libc")] static extern nint write(int descriptor, byte[] bytes, nint count);
    [DllImport("libc")] static extern nint read(int descriptor, byte[] bytes, nint count);
    [DllImport("libc")] static extern int sigfillset(byte[] signals);
    [DllImport("libc")] static extern int pthread_sigmask(int how, byte[] signals, byte[]? old);
    [DllImport("libc")] static extern int poll(ref Waited waited, nint count, int milliseconds);
    // C ignores what is left over. One needs a conversion, and the other a float's register.
    [DllImport("libc", EntryPoint = "poll")] static extern int poll(ref Waited waited, nint count, int milliseconds, string unused);
    [DllImport("libc", EntryPoint = "poll")] static extern int poll(ref Waited waited, nint count, int milliseconds, double unused);
    [DllImport("libc"), SuppressGCTransition] static extern int abs(int number);

    delegate int Wait(ref Waited waited);

    static void CollectDuring(string name, bool blocksSignals, Wait wait)
    {
        int[] ends = new int[2];
        pipe(ends);
        var thread = new Thread(() =>
        {
            var signals = new byte[128];
            if (blocksSignals && sigfillset(signals) == 0) pthread_sigmask(0, signals, null);
            var waited = new Waited { Descriptor = ends[0], Events = 1 };
            var bytes = new byte[1];
            Console.WriteLine($"{name}: {wait(ref waited)} {read(ends[0], bytes, 1)} {bytes[0]}");
        });
        thread.Start();
        for (int i = 0; i < 3; i++)
        {
            Thread.Sleep(20);
            GC.Collect();
        }
        write(ends[1], new byte[] { 42 }, 1);
        thread.Join();
    }

    static void Main()
    {
        CollectDuring("words", false, (ref Waited waited) => poll(ref waited, 1, -1));
        CollectDuring("no signals", true, (ref Waited waited) => poll(ref waited, 1, -1));
        CollectDuring("converted", false, (ref Waited waited) => poll(ref waited, 1, -1, "text"));
        CollectDuring("floats", false, (ref Waited waited) => poll(ref waited, 1, -1, 0.5));
        Console.WriteLine(abs(-7));
    }
}
