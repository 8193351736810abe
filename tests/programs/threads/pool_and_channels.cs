// The class library's own concurrency, which rests on the pool, timers and waits.
using System;
using System.Linq;
using System.Threading;
using System.Threading.Channels;
using System.Threading.Tasks;

static class Program
{
    static readonly AsyncLocal<string> Scope = new();

    static async Task Main()
    {
        var channel = Channel.CreateBounded<int>(2);
        Task<int> sum = Task.Run(async () =>
        {
            int total = 0;
            await foreach (int item in channel.Reader.ReadAllAsync()) total += item;
            return total;
        });
        await Parallel.ForEachAsync(Enumerable.Range(1, 200), channel.Writer.WriteAsync);
        channel.Writer.Complete();
        Console.WriteLine($"channel: {await sum}");

        Console.WriteLine($"PLINQ: {string.Join(' ', Enumerable.Range(0, 500).AsParallel().AsOrdered().Where(n => n % 97 == 0).Select(n => n * n))}");
        try { Parallel.Invoke(() => { }, () => throw new FormatException()); }
        catch (AggregateException e) { Console.WriteLine($"parallel fault: {e.InnerException.GetType().Name}"); }

        Scope.Value = "flowed";
        var fired = new TaskCompletionSource<string>(TaskCreationOptions.RunContinuationsAsynchronously);
        await using (var timer = new Timer(_ => fired.TrySetResult($"{Scope.Value} {Thread.CurrentThread.IsThreadPoolThread}")))
        {
            timer.Change(5, Timeout.Infinite);
            Console.WriteLine($"timer: {await fired.Task}");
        }
        using var periodic = new PeriodicTimer(TimeSpan.FromMilliseconds(2));
        Console.WriteLine($"periodic: {await periodic.WaitForNextTickAsync()} {await periodic.WaitForNextTickAsync()}");
        using var cancellation = new CancellationTokenSource(5);
        try { await Task.Delay(Timeout.Infinite, cancellation.Token); }
        catch (TaskCanceledException) { Console.WriteLine("cancelled"); }

        using var shared = new ReaderWriterLockSlim();
        int left = 0, right = 0, torn = 0;
        await Task.WhenAll(Enumerable.Range(0, 4).Select(id => Task.Factory.StartNew(() =>
        {
            for (int n = 0; n < 1000; n++)
                if (id % 2 == 0) { shared.EnterWriteLock(); left++; right++; shared.ExitWriteLock(); }
                else { shared.EnterReadLock(); if (left != right) torn++; shared.ExitReadLock(); }
        }, TaskCreationOptions.LongRunning)));
        Interlocked.MemoryBarrierProcessWide();
        Console.WriteLine($"readers and writers: {left} {right} {torn}");
    }
}
