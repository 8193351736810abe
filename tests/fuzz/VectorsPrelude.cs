// The fixed part of every random program about integer vectors. Arguments, if any, name the only methods to run.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

struct Quad
{
    public int X, Y, Z, W;
}

struct Padded
{
    public Vector64<ulong> Half;
    public byte Byte;
    public Vector128<ulong> Whole;
}

[StructLayout(LayoutKind.Explicit)]
struct Union
{
    [FieldOffset(0)] public Vector128<ulong> Whole;
    [FieldOffset(0)] public Quad Quad;
    [FieldOffset(5)] public byte Byte;
    [FieldOffset(8)] public long Long;
}

/// <summary>What a method can reach in the heap.</summary>
sealed class Heap
{
    public Quad Quad = new() { X = 5, W = -9 };
    public Vector64<ulong> Half;
    public Vector128<ulong> Whole = Program.Fixed + Program.Fixed;
    public readonly byte[] Bytes = new byte[32];
    public readonly int[] Ints = [1, 2, 3, 4, -5, 6, 7, 8];
    public readonly Vector64<ulong>[] Halves = new Vector64<ulong>[2];
    public readonly Vector128<ulong>[] Wholes = [Program.Fixed, ~Program.Fixed];
}

delegate void Method(Vector128<ulong> a, Vector64<ulong> h, Vector128<ulong> b, ulong x, int rounds, Heap heap, ref Quad alias);

static partial class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    public static readonly Vector128<ulong> Fixed = Vector128.Create(0x1234567890UL, 0xFEDCBA9876543210);
    static readonly Func<Vector64<ulong>, Vector64<ulong>, Vector64<ulong>> Subtract = (left, right) => left - right;
    static Quad staticQuad;
    static Vector128<ulong> staticWhole;
    static ulong sum;

    [MethodImpl(Apart)]
    static T Opaque<T>(T value) => value;

    [MethodImpl(Apart)]
    static Vector128<ulong> Mix(Vector64<ulong> low, Vector128<ulong> whole, Vector64<ulong> high) =>
        whole + Vector128.Create(high, low + high);

    [MethodImpl(Apart)]
    static void Observe<T>(params ReadOnlySpan<T> values) where T : struct
    {
        foreach (ulong word in MemoryMarshal.Cast<T, ulong>(values))
            sum = (BitOperations.RotateLeft(sum, 23) ^ word) * 0x9E3779B97F4A7C15;
    }

    /// <summary>Prints one line, which depends on no other method having run.</summary>
    static void Report(string[] only, string name, Method method)
    {
        if (only.Length > 0 && Array.IndexOf(only, name) < 0)
            return;
        sum = 1;
        for (int call = 1; call <= 4; call++)
        {
            Heap heap = new();
            ulong z = (ulong)call * 0x9E3779B97F4A7C15;
            (staticQuad, staticWhole) = (new Quad { X = 1, Y = 2, Z = 3, W = 4 }, Fixed);
            ref Quad alias = ref call == 1 ? ref staticQuad
                : ref call == 2 ? ref heap.Quad
                : ref call == 3 ? ref Unsafe.As<Vector128<ulong>, Quad>(ref heap.Whole)
                : ref Unsafe.As<int, Quad>(ref heap.Ints[2]);
            method(Vector128.Create(z, z * z), Vector64.Create(~z * 77), Vector128.Create(z * z * z, z >> 9), z >> 3, call, heap, ref alias);
            Observe(staticQuad, heap.Quad);
            Observe(staticWhole, heap.Whole, heap.Wholes[0], heap.Wholes[1]);
            Observe(heap.Half, heap.Halves[0], heap.Halves[1]);
            Observe<byte>(heap.Bytes);
            Observe<int>(heap.Ints);
        }
        Console.WriteLine(name + " " + sum.ToString("x16"));
    }
}
