// Named mutexes within one process: names, scopes, lifetimes and abandonment.
using System;
using System.Threading;

static class Program
{
    static readonly string Name = "graft_test_" + Guid.NewGuid().ToString("N");

    static void Show(string what, Func<object> work)
    {
        try { Console.WriteLine($"{what}: {work()}"); }
        catch (Exception fault) { Console.WriteLine($"{what}: {fault.GetType().Name}"); }
    }

    static void Elsewhere(Action work)
    {
        var thread = new Thread(() => work());
        thread.Start();
        thread.Join();
    }

    static bool Exists(string name)
    {
        bool exists = Mutex.TryOpenExisting(name, out Mutex found);
        found?.Dispose();
        return exists;
    }

    static bool IsNew(string name, NamedWaitHandleOptions options)
    {
        using var mutex = new Mutex(false, name, options, out bool isNew);
        return isNew;
    }

    static void Names()
    {
        string[] names = ["Global\\", "Local\\", "a/b", "a\\b", "global\\x", "Global\\Local\\x", "..", "世界 " + Name, Name.PadRight(255), Name.PadRight(256)];
        foreach (string name in names)
        {
            Show($"create '{name.Replace(Name, "N").Trim()}'", () => { using var mutex = new Mutex(false, name, out bool isNew); return isNew; });
            Show("  open", () => Mutex.OpenExisting(name));
            Show("  try to", () => Exists(name));
        }
    }

    static void Scopes()
    {
        using var local = new Mutex(false, Name);
        Console.WriteLine($"{Exists(Name)} {Exists("Local\\" + Name)} {Exists("Global\\" + Name)} {Exists(Name.ToUpperInvariant())}");
        foreach (bool user in new[] { false, true })
            foreach (bool session in new[] { false, true })
                foreach (string prefix in new[] { "", "Global\\", "Local\\" })
                    Show($"user {user}, session {session}, '{prefix}'", () => IsNew(prefix + Name, new() { CurrentUserOnly = user, CurrentSessionOnly = session }));
    }

    static void Holding()
    {
        using var first = new Mutex(true, Name, out bool isNew);
        using var second = new Mutex(true, Name, out bool isNewAgain);
        Console.WriteLine($"{isNew} {isNewAgain} {second.WaitOne(0)} {WaitHandle.WaitAny([first], 0)} {WaitHandle.WaitAll([first], 0)}");
        Elsewhere(() => Show("held elsewhere", () => second.WaitOne(20)));
        Elsewhere(() => Show("released elsewhere", () => { second.ReleaseMutex(); return true; }));
        for (int i = 0; i < 5; i++) Show("release", () => { first.ReleaseMutex(); return true; });

        using var signal = new ManualResetEvent(true);
        Show("any", () => WaitHandle.WaitAny([signal, first], 0));
        Show("all", () => WaitHandle.WaitAll([first, signal], 0));
        Show("signal, then take", () => WaitHandle.SignalAndWait(signal, first));
        Show("release, then wait", () => WaitHandle.SignalAndWait(first, signal));

        Elsewhere(() => second.WaitOne());
        Show("after its holder ended", () => first.WaitOne(0));
        first.ReleaseMutex();
        Show("and then", () => first.WaitOne(0));
        first.ReleaseMutex();

        int count = 0;
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.Length; i++)
            (threads[i] = new Thread(() =>
            {
                for (int round = 0; round < 100; round++)
                {
                    using var own = new Mutex(false, Name);
                    own.WaitOne();
                    int seen = count;
                    if (round % 50 == 0) GC.Collect();
                    count = seen + 1;
                    own.ReleaseMutex();
                }
            })).Start();
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine(count);
    }

    static void Closing()
    {
        new Mutex(true, Name).Dispose();
        Console.WriteLine($"closed by its holder: {Exists(Name)}");

        var held = new Mutex(true, Name);
        Elsewhere(held.Dispose);
        Elsewhere(() => Console.WriteLine($"closed by another: {Exists(Name)}"));
        using (var again = new Mutex(false, Name)) Show("still held", () => { again.ReleaseMutex(); return true; });
        Console.WriteLine($"at last: {Exists(Name)}");
    }

    static void Main()
    {
        Names();
        Scopes();
        Holding();
        Closing();
    }
}
