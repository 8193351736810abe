// The ways in which a program ends badly, and what runs on the way.
using System;
using System.Threading;

class Program
{
    ~Program() => Fail();

    static void Fail()
    {
        try { throw new InvalidOperationException("outer", new FormatException("inner")); }
        finally { Console.WriteLine("finally"); }
    }

    static void Abandon() => _ = new Program();

    static void Main(string[] arguments)
    {
        AppDomain.CurrentDomain.UnhandledException += (_, report) => Console.WriteLine($"unhandled {report.ExceptionObject.GetType().Name}");
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exit");
        switch (arguments[0])
        {
            case "main":
                Fail();
                break;
            case "pool":
                ThreadPool.QueueUserWorkItem(_ => Fail());
                Thread.Sleep(Timeout.Infinite);
                break;
            case "finalizer":
                Abandon();
                GC.Collect();
                GC.WaitForPendingFinalizers();
                break;
            case "twice":
                try { Fail(); }
                finally { throw new TimeoutException(); }
            case "rescued":
                try
                {
                    try { Fail(); }
                    finally { throw new TimeoutException(); }
                }
                catch (TimeoutException) { Console.WriteLine("caught"); }
                break;
            case "exit":
                AppDomain.CurrentDomain.ProcessExit += (_, _) => Fail();
                break;
            case "fast":
                try { Environment.FailFast("The save is corrupt.", new FormatException("bad header")); }
                finally { Console.WriteLine("finally"); }
                break;
        }
    }
}
