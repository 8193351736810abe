// The fixed part of the programs that sharing.py writes. Arguments, if any, name the only methods to run.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

[InlineArray(Fresh.Length)]
struct Row<T>
{
    T first;
}

sealed class Holder<T>
{
    public Row<T> Row;
}

/// <summary>An element whose size is no power of two.</summary>
struct Triple
{
    public int Before, Value, After;
}

/// <summary>Objects that only the method under test keeps alive.</summary>
static class Fresh
{
    public const int Length = 16;

    /// <summary>By an object's number: 1 once it has been collected, which is wrong if it is used again.</summary>
    public static readonly int[] Lost = new int[4];
    public static bool Collects;

    static readonly WeakReference[] watched = [new(null), new(null), new(null), new(null)];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static TObject Watch<TObject, T>(int number, TObject made, Span<T> items) where T : unmanaged
    {
        Span<byte> bytes = MemoryMarshal.AsBytes(items);
        for (int i = 0; i < bytes.Length; i++)
            bytes[i] = (byte)(7 * i + number);
        (watched[number].Target, Lost[number]) = (made, 0);
        return made;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T[] Array<T>(int number) where T : unmanaged
    {
        var made = new T[Length];
        return Watch<T[], T>(number, made, made);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T[,] Grid<T>(int number) where T : unmanaged
    {
        var made = new T[2, Length / 2];
        return Watch(number, made, MemoryMarshal.CreateSpan(ref made[0, 0], Length));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Holder<T> Object<T>(int number) where T : unmanaged
    {
        var made = new Holder<T>();
        return Watch<Holder<T>, T>(number, made, made.Row);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static object Box<T>(int number) where T : unmanaged
    {
        object made = new Row<T>();
        return Watch<object, T>(number, made, Unsafe.Unbox<Row<T>>(made));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static ref T Opaque<T>(ref T place) => ref place;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Span<T> Opaque<T>(Span<T> items) => items;

    /// <summary>Wipes what earlier calls left on the stack, which could hide a lost reference.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Scrub(int depth)
    {
        Span<long> block = stackalloc long[64];
        return depth == 0 ? 0 : Scrub(depth - 1) + (int)block[depth];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Collect()
    {
        if (!Collects)
            return;
        Scrub(8);
        GC.Collect();
        for (int i = 0; i < Lost.Length; i++)
            Lost[i] = watched[i].IsAlive ? 0 : 1;
    }
}

/// <summary>Another thread keeps changing each field between a tame value and a wild one.</summary>
sealed class Racer
{
    public const int Tame = 2, Wild = -1 << 27;

    public static readonly int[] Table = [5, 6, 0, 8];
    public static int Static;

    public int Field;
    public long Wide;
    public short Narrow;
    public double Real;
    public Triple Triple;
    public Row<int> Row;
    public int[] Items;
    public object Thing;
    public readonly int[] Elements = new int[2];

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Opaque(int value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Set(int value)
    {
        Wide = Static = Field = Elements[1] = Row[9] = value;
        Real = value;
        Narrow = (short)(value == Tame ? Tame : short.MinValue);
        Triple = new() { Value = value };
        Items = value == Tame ? Table : null;
        Thing = value == Tame ? Table : "text";
    }
}

delegate long Method(Racer racer, nint[] keys, nint first, int count);

static partial class Program
{
    const int Far = 1 << 27;
    const int Calls = 200;

    static readonly Racer racer = new();
    static volatile bool isDone;

    static void Race()
    {
        while (!isDone)
        {
            racer.Set(Racer.Wild);
            racer.Set(Racer.Tame);
        }
    }

    static void Report(string[] only, string name, Method method)
    {
        if (only.Length > 0 && Array.IndexOf(only, name) < 0)
            return;
        long sum = 0;
        for (int call = 0; call < Calls; call++)
        {
            Fresh.Collects = call == Calls - 1;
            sum = sum * 31 + method(racer, [Far + 5, Far + call % 8, Far], Far, Fresh.Collects ? 3 : 8);
        }
        Console.WriteLine(name + " " + sum);
    }

    static void Main(string[] only)
    {
        racer.Set(Racer.Tame);
        new Thread(Race).Start();
        try
        {
            ReportAll(only);
        }
        finally
        {
            isDone = true;
        }
    }
}
