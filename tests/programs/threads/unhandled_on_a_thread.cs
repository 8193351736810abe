// An exception that leaves any thread is reported, and ends the program.
using System;
using System.Threading;

static class Program
{
    static void Main()
    {
        AppDomain.CurrentDomain.UnhandledException += (_, e) => Console.WriteLine($"reported: {((Exception)e.ExceptionObject).Message}");
        var thread = new Thread(() => throw new InvalidOperationException("from a worker"));
        thread.Start();
        thread.Join();
        Console.WriteLine("not reached");
    }
}
