// A plug-in that leaves traces of itself in as many parts of the runtime as it can.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

public static unsafe class Plugin
{
    interface IPrivate;
    record struct Point(int X, string Name);
    struct Labelled { public int Number; public string Label; }
    delegate int Comparison(int* first, int* second);

    sealed class Enemy : IPrivate
    {
        public override string ToString() => "enemy";
    }

    sealed class Mortal(Action<string> say)
    {
        ~Mortal() => say($"finalized, with {Words.Count} words");
    }

    static readonly List<string> Words = ["only", "in", "the plug-in"];
    static long counter = 41;
    static object kept;
    static Mortal mortal;
    [ThreadStatic] static Enemy perThread;
    [ThreadStatic] static int visits;

    [DllImport("libc")] static extern void qsort(int* items, nint count, nint size, nint compare);
    [UnmanagedCallersOnly] static int Ascending(int* first, int* second) => *first - *second;

    public static string Literal() => "a literal of the plug-in's";
    public static object NewEnemy() => new Enemy();
    public static object NewArray() => new Point[1];
    public static object NewList() => new List<Point>();
    public static object NewDelegate() => new Func<string>(Literal);
    public static object NewType() => typeof(Point[]);
    public static object NewGenericMethod() => typeof(Array).GetMethod("Empty").MakeGenericMethod(typeof(Point));
    public static object NewLambda() => Expression.Lambda<Func<object>>(Expression.New(typeof(Enemy))).Compile();
    public static void Keep(object value) => kept = value;
    public static void BeMortal(Action<string> say) => mortal = new Mortal(say);
    public static ref long Counter() => ref counter;
    public static ReadOnlySpan<byte> Data() => "constant data"u8;
    public static nint Pointer() => (nint)(delegate*<string>)&Literal;

    public static object NewException()
    {
        try { throw new InvalidOperationException(); }
        catch (Exception thrown) { return thrown; }
    }

    public static void UseThePool() => Task.WaitAll(Enumerable.Range(0, 8).Select(i => Task.Run(() => Jobs.Run(new Point(i, "job")))));

    // Touches no object and no static of its own while it waits.
    public static int Wait(Action pause)
    {
        pause();
        return Words.Count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool IsPrivate(object value) => value is IPrivate;

    public static int Exercise(Func<object, string> describe)
    {
        int sum = ++visits + (perThread is null ? 0 : 1000);
        perThread = new Enemy();

        // Casts and generic virtual calls leave entries in the caches of the framework's classes.
        foreach (object value in (object[])["text", 1, new List<int>(), perThread])
            sum += (IsPrivate(value) ? 1 : 0) + describe(value).Length;
        sum += new List<int> { 1, 2, 3 }.Select(x => new Point(x, "p")).Where(p => p.X > 1).Select(p => p.X).Sum();

        int* numbers = stackalloc int[] { 3, 1, 2 };
        qsort(numbers, 3, sizeof(int), (nint)(delegate* unmanaged<int*, int*, int>)&Ascending);
        sum += numbers[0];
        Comparison descending = (first, second) => *second - *first;
        nint compare = Marshal.GetFunctionPointerForDelegate(descending);
        qsort(numbers, 3, sizeof(int), compare);
        sum += numbers[0] + ((delegate* unmanaged<int*, int*, int>)compare)(numbers, numbers + 1);
        GC.KeepAlive(descending);
        sum += Marshal.SizeOf<Labelled>();

        lock (typeof(Plugin))
            Monitor.Pulse(typeof(Plugin));
        sum += ((Exception)NewException()).StackTrace.Contains("NewException") ? 1 : 0;
        sum += Activator.CreateInstance<Enemy>().ToString().Length + typeof(Point).GetProperties().Length;
        for (int i = 0; i < 20000; i++)
            sum += new Point(i, null).X & 1;
        return sum;
    }
}

static class Jobs
{
    public static async Task<T> Run<T>(T result)
    {
        await Task.Delay(1);
        await Task.Yield();
        return result;
    }
}
