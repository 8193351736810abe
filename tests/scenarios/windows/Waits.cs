// The kernel's objects, alertable waits, completion ports and apartments.
using System;
using System.IO;
using System.IO.Pipes;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.Win32.SafeHandles;

static class Program
{
    [DllImport("kernel32")] static extern SafeWaitHandle CreateEventW(nint security, bool isManual, bool isSet, nint name);
    [DllImport("kernel32")] static extern bool SetEvent(SafeWaitHandle handle);
    [DllImport("kernel32")] static extern int WaitForSingleObject(nint handle, int milliseconds);

    static void Show(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception exception) { Console.WriteLine($"{label}: {exception.GetType().Name}"); }
    }

    static Thread Start(Action action)
    {
        var thread = new Thread(() => action());
        thread.Start();
        return thread;
    }

    static void Interrupt(string label, Func<object> wait)
    {
        Thread thread = Start(() => Show(label, wait));
        while (!thread.ThreadState.HasFlag(ThreadState.WaitSleepJoin)) Thread.Sleep(1);
        thread.Interrupt();
        thread.Join();
    }

    static async Task<int> ThroughPipe()
    {
        string name = $"waits-{Environment.ProcessId}";
        using var server = new NamedPipeServerStream(name, PipeDirection.In, 1, PipeTransmissionMode.Byte, PipeOptions.Asynchronous);
        using var client = new NamedPipeClientStream(".", name, PipeDirection.Out, PipeOptions.Asynchronous);
        await Task.WhenAll(server.WaitForConnectionAsync(), client.ConnectAsync());
        var bytes = new byte[1];
        Task<int> reading = server.ReadAsync(bytes, 0, 1);
        GC.Collect();
        await client.WriteAsync(new byte[] { 41 });
        return await reading + bytes[0];
    }

    [STAThread]
    static void Main()
    {
        Show("main", () => Thread.CurrentThread.GetApartmentState());
        Start(() => Show("other", () => Thread.CurrentThread.GetApartmentState())).Join();
        Start(Wait).Join();
    }

    static void Wait()
    {
        var foreign = new ManualResetEvent(false) { SafeWaitHandle = CreateEventW(0, true, false, 0) };
        Thread blocked = Start(() => Show("in C", () => WaitForSingleObject(foreign.SafeWaitHandle.DangerousGetHandle(), -1)));
        for (int i = 0; i < 3; i++, Thread.Sleep(20)) GC.Collect();
        SetEvent(foreign.SafeWaitHandle);
        blocked.Join();

        AutoResetEvent never = new(false), once = new(false);
        Show("any", () => (WaitHandle.WaitAny([never, foreign]), WaitHandle.WaitAll([never, foreign], 10)));
        Show("signal", () => (WaitHandle.SignalAndWait(once, foreign), once.WaitOne(0), once.WaitOne(0)));
        Show("full", () => WaitHandle.SignalAndWait(new Semaphore(1, 1), foreign));
        Interrupt("event", () => never.WaitOne());
        Interrupt("monitor", () => { lock (never) return Monitor.Wait(never); });

        string name = $"Local\\waits-{Environment.ProcessId}";
        using var mutex = new Mutex(false, name);
        Start(() => Mutex.OpenExisting(name).WaitOne()).Join();
        Show("abandoned", () => mutex.WaitOne());

        ThreadPool.RegisterWaitForSingleObject(foreign, (_, _) => once.Set(), null, -1, true);
        Show("registered", () => once.WaitOne());
        Show("pipe", () => ThroughPipe().Result);
        File.WriteAllBytesAsync("file", new byte[100_000]).Wait();
        Show("file", () => File.ReadAllBytesAsync("file").Result.Length);
    }
}
