// The fixed part of the programs that loops.py writes. Arguments, if any, name the only methods to run.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

interface IShape
{
    int Area(int scale);
    void Grow(Box box);
}

sealed class Square : IShape
{
    int side = 2;

    public int Area(int scale) => side * scale;
    public void Grow(Box box) => side += box.First++ & 1;
}

sealed class Ring : IShape
{
    public int Area(int scale) => Box.Opaque(scale) + ++Box.Shared;
    public void Grow(Box box) => box.Next.Second += box.Bump();
}

struct Pair(int left, int right) : IShape
{
    public int Left = left, Right = right;

    public static Pair operator +(Pair a, Pair b) => new(a.Left + b.Right, a.Right + b.Left);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Pair Opaque(Pair pair) => new(pair.Right, pair.Left + 1);

    public readonly int Sum() => Left + 2 * Right;
    public void Swap() => (Left, Right) = (Right, Left);
    public void Stir() => Left = Box.Opaque(Right) + Sum();
    public int Area(int scale) => Left++ * scale;
    public readonly void Grow(Box box) => box.Pair = this;
}

class Base
{
    public int First;
}

/// <summary>Has the layout of <see cref="Base"/>.</summary>
sealed class Twin
{
    public int One;
}

sealed class Box : Base
{
    public static readonly Box Fixed = new(9);
    public static readonly Pair Limits = new(4, 40);
    public static int Shared;

    public int Second;
    public byte Small;
    public Pair Pair;
    public Box Next;
    public IShape Shape;
    public int[] Items;
    public Pair[] Pairs;
    public int[,] Grid;
    public List<int> List;

    public Box(int first) => First = first;

    public int Peek => First;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Opaque(int value) => value + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Stir(ref int place) => place = place * 5 + Shared++;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Stir(Box box) => box.Items[1] += box.First++ + box.Next.Second++ + box.Pair.Left++;

    public static void Fail(int code) => throw new InvalidOperationException { HResult = code };

    public static IEnumerable<int> Count(int limit)
    {
        for (int i = 0; i < limit; i++)
            yield return i + Shared;
    }

    public static int Scratch(int value)
    {
        Span<int> block = stackalloc int[4];
        block[value & 3] += value;
        return block[0] - block[3];
    }

    public int Bump() => ++Second;

    public void Guarded(int value)
    {
        try
        {
            if (Opaque(value) % 29 == 0)
                Fail(value);
            First += Bump();
        }
        finally
        {
            Second ^= Peek;
        }
    }

    public int Digest()
    {
        int digest = First + 3 * Second + 5 * Small + 7 * Pair.Sum() + Grid[0, 1] + Grid[1, 0] + List.Count + Shared;
        for (int i = 0; i < Items.Length; i++)
            digest = digest * 31 + Items[i] + Pairs[i & 3].Sum();
        return digest;
    }
}

struct Holder<T>
{
    public T Held;
}

/// <summary>A tagged union, whose one reference is declared to be of two classes.</summary>
[StructLayout(LayoutKind.Explicit)]
struct Either
{
    [FieldOffset(0)] public Holder<Box> Box;
    [FieldOffset(0)] public Holder<int[]> Items;
    [FieldOffset(8)] public bool IsBox;

    public Either(Box box) => (Box.Held, IsBox) = (box, true);

    public Either(int[] items) => Items.Held = items;

    public readonly int Overwrite(int value)
    {
        Items.Held[0] = 1;
        MemoryMarshal.GetArrayDataReference(Items.Held) = value;
        return Items.Held[0];
    }
}

delegate int Loop(Box a, Box b, int[] items, IShape shape, Func<int, int> step, int n, bool late);

static partial class Program
{
    const int Calls = 90;

    static Box MakeBox(int first, IShape shape) =>
        new(first) { Shape = shape, Items = new int[8], Pairs = new Pair[4], Grid = new int[2, 2], List = [1, 2] };

    static void Report(string[] only, string name, Loop loop)
    {
        if (only.Length > 0 && Array.IndexOf(only, name) < 0)
            return;
        Box.Shared = 0;
        long sum = 0;
        for (int call = 0; call < Calls; call++)
        {
            bool late = call > Calls / 2;
            IShape shape = !late || call % 3 == 0 ? new Square() : call % 3 == 1 ? new Ring() : new Pair(1, 2);
            Box a = MakeBox(call, late ? new Ring() : shape), b = late && call % 2 == 0 ? a : MakeBox(7, shape);
            (a.Next, b.Next) = (call % 5 == 0 ? a : b, a);
            Func<int, int> step = late && call % 4 == 0 ? value => a.First += value : value => value + call;
            try
            {
                sum = sum * 31 + loop(a, b, call % 7 < 3 ? a.Items : b.Items, shape, step, late ? call % 30 : 28, late);
            }
            catch (Exception error)
            {
                sum = sum * 31 + error.HResult;
            }
            sum = (sum * 31 + a.Digest()) * 31 + b.Digest();
        }
        Console.WriteLine(name + " " + sum);
    }
}
