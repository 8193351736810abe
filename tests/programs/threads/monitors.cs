// Locks that nest deeply, are contended, are hashed while held, and outnumber any table.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

class Account
{
    public int Balance;
    [MethodImpl(MethodImplOptions.Synchronized)] public bool Add() { Balance++; return Monitor.IsEntered(this); }
    [MethodImpl(MethodImplOptions.Synchronized)] public static bool HoldsType() => Monitor.IsEntered(typeof(Account));
    [MethodImpl(MethodImplOptions.Synchronized)] public void Fail() => throw new InvalidOperationException();
}

static class Program
{
    static void OnThreads(int count, Action<int> work)
    {
        var threads = Enumerable.Range(0, count).Select(id => new Thread(() => work(id))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    static bool IsFree(object gate)
    {
        bool free = false;
        OnThreads(1, _ => { if (free = Monitor.TryEnter(gate)) Monitor.Exit(gate); });
        return free;
    }

    static void Main()
    {
        object gate = new();
        Monitor.Enter(gate);
        int hash = RuntimeHelpers.GetHashCode(gate);
        for (int i = 1; i < 1000; i++) Monitor.TryEnter(gate);
        Console.WriteLine($"wait keeps the depth: {Monitor.Wait(gate, 1)}");
        for (int i = 1; i < 1000; i++) Monitor.Exit(gate);
        Console.WriteLine($"held once: {Monitor.IsEntered(gate)} {IsFree(gate)}");
        Monitor.Exit(gate);
        Console.WriteLine($"released: {Monitor.IsEntered(gate)} {IsFree(gate)}, same hash {hash == gate.GetHashCode()}");

        foreach (Action misuse in new Action[] { () => Monitor.Pulse(gate), () => Monitor.Wait(new object()), () => Monitor.Exit(gate) })
            try { misuse(); }
            catch (SynchronizationLockException) { Console.WriteLine("not the owner"); }

        var accounts = Enumerable.Range(0, 3).Select(_ => new Account()).ToArray();
        var modern = new Lock();
        int total = 0;
        OnThreads(6, id =>
        {
            for (int n = 0; n < 9000; n++)
            {
                Account account = accounts[n % 3];
                if (id % 2 == 0) account.Add();
                else lock (account) account.Balance++;
                lock (modern) total++;
            }
        });
        Console.WriteLine($"contended: {string.Join(' ', accounts.Select(account => account.Balance))} {total}");
        try { accounts[0].Fail(); }
        catch (InvalidOperationException) { Console.WriteLine($"synchronized: {accounts[0].Add()} {Account.HoldsType()} {IsFree(accounts[0])}"); }

        int waiting = 0;
        string order = "";
        OnThreads(4, id =>
        {
            SpinWait.SpinUntil(() => Volatile.Read(ref waiting) == id);
            if (id < 3)
                lock (gate) { waiting++; Monitor.Wait(gate); order += id; }
            else
                for (int woken = 1; woken <= 3; woken++)
                {
                    lock (gate) Monitor.Pulse(gate);
                    SpinWait.SpinUntil(() => Volatile.Read(ref order).Length == woken);
                }
        });
        Console.WriteLine($"pulsed in turn: {order}");

        Monitor.Enter(gate);
        int timedOut = 0;
        for (int n = 0; n < 5000; n++)
        {
            object brief = new();
            lock (brief) timedOut += Monitor.Wait(brief, 0) ? 0 : 1;
            if (n % 1000 == 0) GC.Collect();
        }
        Console.WriteLine($"short-lived monitors: {timedOut}, and an old one is still held {Monitor.IsEntered(gate)}");
    }
}
