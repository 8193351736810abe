// Events, semaphores and mutexes, alone and in waits for any or all.
using System;
using System.Threading;

static class Program
{
    static string Outcome(Func<object> action)
    {
        try { return $"{action()}"; }
        catch (AbandonedMutexException e) { return $"abandoned {e.MutexIndex}"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static string Elsewhere(Func<object> action)
    {
        string outcome = null;
        var thread = new Thread(() => outcome = Outcome(action));
        thread.Start();
        thread.Join();
        return outcome;
    }

    static Func<bool> Blocked(Func<bool> wait)
    {
        bool result = false;
        var thread = new Thread(() => result = wait());
        thread.Start();
        SpinWait.SpinUntil(() => thread.ThreadState.HasFlag(ThreadState.WaitSleepJoin));
        return () => { thread.Join(); return result; };
    }

    static void Main()
    {
        using AutoResetEvent auto = new(true), other = new(false);
        using var manual = new ManualResetEvent(true);
        using var semaphore = new Semaphore(1, 3);
        Console.WriteLine($"events: {auto.WaitOne(0)} {auto.WaitOne(2)} {manual.WaitOne(0)} {manual.WaitOne(0)}");
        Console.WriteLine($"semaphore: {semaphore.Release(2)} {Outcome(() => semaphore.Release())} {semaphore.WaitOne(0)}");

        Console.WriteLine($"any: {WaitHandle.WaitAny([auto, semaphore, manual], 0)} {WaitHandle.WaitAny([auto, other, auto], 2)}");
        Console.WriteLine($"all or nothing: {WaitHandle.WaitAll([semaphore, auto], 2)} {semaphore.Release()}");
        Console.WriteLine($"duplicates: {Outcome(() => WaitHandle.WaitAll([manual, manual], 0))}");
        Func<bool> both = Blocked(() => WaitHandle.WaitAll([auto, other]));
        auto.Set();
        Console.WriteLine($"half of all is not taken: {auto.WaitOne(0)}");
        auto.Set();
        other.Set();
        Console.WriteLine($"all: {both()} {auto.WaitOne(0)} {other.WaitOne(0)}");

        Func<bool> echo = Blocked(() => auto.WaitOne() && other.Set());
        Console.WriteLine($"signal and wait: {WaitHandle.SignalAndWait(auto, other)} {echo()}");

        using var mutex = new Mutex(true);
        Console.WriteLine($"mutex: {mutex.WaitOne(0)} {Elsewhere(() => mutex.WaitOne(2))} {Elsewhere(() => { mutex.ReleaseMutex(); return 0; })}");
        mutex.ReleaseMutex();
        mutex.ReleaseMutex();
        Console.WriteLine($"left behind: {Elsewhere(() => mutex.WaitOne())} {Outcome(() => mutex.WaitOne())} {mutex.WaitOne()}");
        mutex.ReleaseMutex();
        mutex.ReleaseMutex();
        Console.WriteLine($"among others: {Elsewhere(() => mutex.WaitOne())} {Outcome(() => WaitHandle.WaitAny([auto, mutex]))}");
        Console.WriteLine($"closed while held: {Elsewhere(() => { new Mutex(true).Dispose(); return true; })}");

        string name = $"graft-{Guid.NewGuid():N}";
        using (Mutex first = new(true, name, out bool firstIsNew), second = new(false, name, out bool secondIsNew))
        {
            Console.WriteLine($"named: {firstIsNew} {secondIsNew} {Elsewhere(() => second.WaitOne(0))}");
            first.ReleaseMutex();
        }
        Console.WriteLine($"named and closed: {Mutex.TryOpenExisting(name, out _)}");

        bool? timedOut = null;
        ThreadPool.RegisterWaitForSingleObject(auto, (_, late) => { timedOut = late; other.Set(); }, null, -1, true);
        auto.Set();
        Console.WriteLine($"registered: {other.WaitOne()} {timedOut}");
    }
}
