// Static constructors that race, fail or wait for each other, and thread statics of every shape.
using System;
using System.Linq;
using System.Threading;

static class Left
{
    public static int Value;
    static Left() { Program.Meeting.SignalAndWait(); Value = 1; _ = Right.Read(); }
    public static int Read() => Value;
}

static class Right
{
    public static int Value;
    static Right() { Program.Meeting.SignalAndWait(); Value = 2; _ = Left.Read(); }
    public static int Read() => Value;
}

static class Broken
{
    public static int Value = 1;
    static Broken() { Interlocked.Increment(ref Program.Attempts); Thread.Sleep(20); throw new FormatException(); }
}

struct Mixed { public byte Tag; public string Text; public decimal Amount; }

static class Local<T>
{
    [ThreadStatic] public static T Value;
}

static class Program
{
    public static readonly Barrier Meeting = new(2);
    public static int Attempts;
    [ThreadStatic] static int initialized = 7;

    static string OnThreads(int count, Func<int, object> work)
    {
        var results = new object[count];
        var threads = Enumerable.Range(0, count).Select(id => new Thread(() => results[id] = work(id))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        return string.Join(' ', results);
    }

    static void Main()
    {
        Console.WriteLine($"initializer runs on one thread: {initialized} {OnThreads(1, _ => initialized)}");
        Console.WriteLine($"a cycle does not deadlock: {OnThreads(2, id => id == 0 ? Left.Read() : Right.Read())}");
        Console.WriteLine(OnThreads(3, _ =>
        {
            try { return Broken.Value; }
            catch (TypeInitializationException e) { return e.InnerException.GetType().Name; }
        }) + $" after {Attempts} attempt");

        using var allStored = new Barrier(3);
        Console.WriteLine(OnThreads(3, id =>
        {
            ref Mixed mixed = ref Local<Mixed>.Value;
            mixed = new Mixed { Tag = (byte)id, Text = new string('t', id + 1), Amount = id * 1.5m };
            Local<string>.Value = "s" + id;
            Local<object>.Value = id * 10;
            Local<long>.Value += id;
            allStored.SignalAndWait();
            GC.Collect();
            for (int n = 0; n < 2000; n++) _ = new string('x', n % 4);
            return $"[{mixed.Tag} {Local<Mixed>.Value.Text} {mixed.Amount} {Local<string>.Value} {Local<object>.Value} {Local<long>.Value}]";
        }));

        var values = new WeakReference[50];
        OnThreads(values.Length, id => { values[id] = new WeakReference(Local<object>.Value = new int[id]); return null; });
        GC.Collect();
        Console.WriteLine($"they end with their threads: {values.Count(value => value.IsAlive) < 5}");

        using var tracked = new ThreadLocal<int>(() => 5, trackAllValues: true);
        Console.WriteLine($"ThreadLocal: {OnThreads(3, id => tracked.Value += id)} {tracked.Values.Sum()}");
    }
}
