// Async methods, channels, cancellation, locks and the concurrent collections.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Channels;
using System.Threading.Tasks;
using static Sample;

static class Concurrency
{
    const int Size = 60;

    static readonly AsyncLocal<string> Scope = new();
    static readonly ThreadLocal<int> Tally = new();

    static void Main(string[] args) => Repeat(
        args,
        () => Channels(Word()),
        () => Channels(1),
        () => Channels(new Job()),
        () => Awaits(Word()).Wait(),
        () => Awaits(1).Wait(),
        () => Awaits(true).Wait(),
        () => Streams().Wait(),
        () => Cancellation().Wait(),
        Locks,
        () => Shared(Many(Size, _ => Word()), Many(Size, _ => Word())),
        () => Shared(Many(Size, _ => Word()), Many(Size, i => i)),
        () => Shared(Many(Size, i => i), Many(Size, _ => Word())),
        () => Shared(Many(Size, i => i), Many(Size, i => i)),
        () => Queues(Word()),
        () => Queues(1));

    struct Job;

    static void Channels<T>(T item)
    {
        foreach (bool isInline in new[] { false, true })
        {
            foreach (bool isSingle in new[] { false, true })
                Pump(Channel.CreateUnbounded<T>(new() { SingleReader = isSingle, AllowSynchronousContinuations = isInline }), item);
            Pump(Channel.CreateBounded<T>(new BoundedChannelOptions(8) { AllowSynchronousContinuations = isInline }), item);
        }
    }

    static void Pump<T>(Channel<T> channel, T item) => Task.WaitAll(Consume(channel.Reader), Produce(channel.Writer, item));

    static async Task Produce<T>(ChannelWriter<T> writer, T item)
    {
        for (int i = 0; i < Size; i++)
        {
            await writer.WriteAsync(item);
            while (!writer.TryWrite(item))
                await writer.WaitToWriteAsync();
        }
        writer.Complete();
    }

    static async Task Consume<T>(ChannelReader<T> reader)
    {
        for (int i = 0; i < Size / 2; i++)
        {
            await reader.ReadAsync();
            if (await reader.WaitToReadAsync().ConfigureAwait(false))
                reader.TryRead(out _);
        }
        await foreach (T item in reader.ReadAllAsync())
            GC.KeepAlive(reader);
        await reader.Completion;
    }

    static async ValueTask<T> Soon<T>(Task<T> task) => await task.ConfigureAwait(false);

    static async ValueTask Finish(Task task) => await task;

    static async Task<T> Twice<T>(Task<T> task)
    {
        await Soon(task);
        await Finish(task);
        return await task;
    }

    static async Task Awaits<T>(T value)
    {
        for (int i = 0; i < Size / 4; i++)
        {
            await Twice(Task.FromResult(value));
            await Task.CompletedTask;
            var source = new TaskCompletionSource<T>(i % 4 == 0 ? TaskCreationOptions.RunContinuationsAsynchronously : default);
            var signal = new TaskCompletionSource();
            Task<T>[] waiting = [Twice(source.Task), Twice(source.Task)];
            Task finished = Finish(signal.Task).AsTask(), next = waiting[0].ContinueWith(done => Use(done.Result));
            Task<T[]> all = Task.WhenAll(waiting);
            Task<Task> any = Task.WhenAny(finished, next);
            source.SetResult(value);
            signal.TrySetResult();
            await Task.WhenAll(all, any, Task.Run(() => value), Task.Run(async () => await Task.Yield()));
        }
    }

    static async IAsyncEnumerable<T> Count<T>(T item, [EnumeratorCancellation] CancellationToken token = default)
    {
        for (int i = 0; i < Size; i++)
        {
            if (i % 4 == 0)
                await Task.Yield();
            token.ThrowIfCancellationRequested();
            yield return item;
        }
    }

    static async Task Streams()
    {
        await foreach (string word in Count(Word()))
            Use(word);
        await foreach (int number in Count(1).WithCancellation(default).ConfigureAwait(false))
            Use(number);
    }

    static async Task Cancellation()
    {
        using var outer = new CancellationTokenSource();
        using var gate = new SemaphoreSlim(1);
        for (int i = 0; i < Size / 4; i++)
        {
            using var inner = CancellationTokenSource.CreateLinkedTokenSource(outer.Token);
            using CancellationTokenRegistration registration = inner.Token.Register(() => Use());
            await gate.WaitAsync(inner.Token);
            Task second = gate.WaitAsync(inner.Token).WaitAsync(inner.Token);
            gate.Release();
            await second;
            gate.Release();
            if (i % 4 == 0)
                inner.Cancel();
        }
        Scope.Value = Word();
        await Task.Delay(1, outer.Token);
        Use(Scope.Value);
    }

    static void Locks()
    {
        var modern = new Lock();
        using var shared = new ReaderWriterLockSlim();
        using var ready = new ManualResetEventSlim();
        using var gate = new SemaphoreSlim(1);
        for (int i = 0; i < Size; i++)
        {
            lock (modern)
                Tally.Value++;
            lock (shared)
                ready.Set();
            shared.EnterReadLock();
            shared.ExitReadLock();
            shared.EnterWriteLock();
            shared.ExitWriteLock();
            ready.Wait();
            ready.Reset();
            gate.Wait();
            gate.Release();
        }
        Parallel.For(0, 9 * Size, _ => Tally.Value++);
        Parallel.ForEach(Many(Size, _ => "x"), _ => Tally.Value++);
    }

    static void Shared<TKey, TValue>(TKey[] keys, TValue[] values) where TKey : notnull
    {
        var map = new ConcurrentDictionary<TKey, TValue>();
        for (int i = 0; i < 4 * Size; i++)
        {
            TKey key = keys[Dice.Next(Size)];
            TValue value = values[i % Size];
            Use(map.TryGetValue(key, out _), map.GetOrAdd(key, _ => value), map.AddOrUpdate(key, value, (_, old) => old));
            Use(map.AddOrUpdate(key, _ => value, (_, _) => value), map.ContainsKey(key), map[key]);
            if (i % 4 == 0)
                Use(map.TryRemove(key, out _), map.TryAdd(key, value), map.GetOrAdd(key, value), map[key] = value);
        }
        foreach (var (key, value) in map)
            Use(key, value);
        Use(map.Count, map.IsEmpty, map.Keys, map.Values);
    }

    static void Queues<T>(T item)
    {
        ConcurrentQueue<T> queue = [];
        ConcurrentStack<T> stack = [];
        ConcurrentBag<T> bag = [];
        using BlockingCollection<T> blocking = [];
        for (int i = 0; i < Size; i++)
        {
            queue.Enqueue(item);
            stack.Push(item);
            bag.Add(item);
            blocking.Add(item);
        }
        while (!queue.IsEmpty)
            Use(queue.TryPeek(out _), queue.TryDequeue(out _), stack.TryPop(out _), bag.TryTake(out _), blocking.Take());
    }
}
