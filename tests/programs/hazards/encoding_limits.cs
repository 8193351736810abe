// What a code generator treats specially: constants and offsets at the edges of what an instruction holds, structs of
// each size, more arguments and live values than there are registers, and the unused halves of those.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

interface IConstant { static abstract long Value { get; } }
struct Bit<T> : IConstant where T : IConstant { public static long Value => 1L << (int)T.Value; }
struct Less<T> : IConstant where T : IConstant { public static long Value => T.Value - 1; }
struct More<T> : IConstant where T : IConstant { public static long Value => T.Value + 1; }
struct Minus<T> : IConstant where T : IConstant { public static long Value => -T.Value; }
struct Three : IConstant { public static long Value => 3; }
struct Twelve : IConstant { public static long Value => 12; }
struct ThirtyOne : IConstant { public static long Value => 31; }
struct SixtyThree : IConstant { public static long Value => 63; }
struct Stripes : IConstant { public static long Value => 0x00FF00FF00FF00FF; }

[StructLayout(LayoutKind.Sequential, Pack = 1)]
struct Joined<TFirst, TSecond> { public TFirst First; public TSecond Second; }
[InlineArray(5000)] struct Pages { long first; }

[StructLayout(LayoutKind.Explicit)]
sealed class Wide
{
    [FieldOffset(239)] public short Unaligned;
    [FieldOffset(4080)] public byte Byte;
    [FieldOffset(4081)] public double Odd;
    [FieldOffset(32752)] public long Long;
    [FieldOffset(70000)] public string Text;
    [FieldOffset(70012)] public Vector3 Vector;
}

static unsafe class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    static readonly long[] Edges =
    [
        0, 1, -1, 6, 7, -7, 4095, 4096, -4096, int.MaxValue, int.MinValue, uint.MaxValue, 1L << 32, 0x123456789ABCDEF,
        -0x123456789ABCDEF, long.MaxValue, long.MinValue,
    ];
    static ulong sum;

    [MethodImpl(Apart)] static void Add(long value) => sum = (BitOperations.RotateLeft(sum, 23) ^ (ulong)value) * 0x9E3779B97F4A7C15 + 1;
    [MethodImpl(Apart)] static T Opaque<T>(T value) => value;
    [MethodImpl(Apart)] static void AddBytes(Span<byte> bytes) { foreach (byte each in bytes) Add(each); }
    static void AddBytes<T>(T value) where T : struct => AddBytes(MemoryMarshal.AsBytes(new Span<T>(ref value)));
    static void Report(string name) => Console.WriteLine(name + " " + Interlocked.Exchange(ref sum, 0).ToString("x"));

    // ---- Constants ----

    [MethodImpl(Apart)]
    static void WithConstant<T>(long a) where T : IConstant
    {
        long k = T.Value;
        int b = (int)a, j = (int)k;
        Add(a + k); Add(a - k); Add(a * k); Add(a & k); Add(a | k); Add(a ^ k); Add(a << j); Add(a >> j); Add(a >>> j);
        Add((uint)(b + j)); Add((uint)(b - j)); Add((uint)(b * j)); Add((uint)(b & j)); Add((uint)(b | j)); Add((uint)(b >> j));
        Add(a < k ? 1 : (ulong)a > (ulong)k ? 2 : 3); Add(b <= j ? 1 : (uint)b >= (uint)j ? 2 : 3);
        Add((a & k) == 0 ? 1 : 2); Add((b & j) != 0 ? 1 : 2);
        if (k is not (0 or -1)) { Add(a / k); Add(a % k); Add((long)((ulong)a / (ulong)k)); Add((long)((ulong)a % (ulong)k)); }
        if (j is not (0 or -1)) { Add((uint)(b / j)); Add((uint)(b % j)); Add((uint)b / (uint)j); Add((uint)b % (uint)j); }
        try { Add(checked(a - k)); Add(checked(b + j)); Add(checked((uint)b - (uint)j)); Add(checked(a * k)); }
        catch (OverflowException) { Add(a); }
    }

    static void Around<T>() where T : IConstant
    {
        foreach (long a in Edges)
        {
            WithConstant<T>(a); WithConstant<Less<T>>(a); WithConstant<More<T>>(a); WithConstant<Minus<T>>(a);
        }
        Report($"around {T.Value}");
    }

    // ---- Offsets ----

    [MethodImpl(Apart)]
    static void FarFields(Wide wide, int n)
    {
        (wide.Unaligned, wide.Byte, wide.Odd, wide.Long, wide.Text) = ((short)-n, (byte)n, n / 2.0, ~n, n.ToString());
        wide.Vector = new Vector3(n, 2, 3);
        wide = Opaque(wide);
        Add(wide.Unaligned + wide.Byte + (long)wide.Odd + wide.Long + wide.Text.Length + (long)(wide.Vector * 2).Z);
    }

    [MethodImpl(Apart)]
    static void FarIndices(byte* start, nint i)
    {
        Add((start - 257)[i + 257] + ((int*)(start - 0x7FFFFFFC))[i + 0x1FFFFFFF] + ((long*)(start + (1L << 32)))[i - (1 << 29)]);
    }

    [MethodImpl(Apart)]
    static void LargeFrame(int n, double real)
    {
        Pages first = default;
        (first[n], first[4999]) = (n, -n);
        Pages second = Opaque(first);
        try { second[4998] = 7 / n; }
        catch (DivideByZeroException) when (second[4999] == 0) { Add((long)real); }
        Add(first[4998] + second[4998] + second[n] * second[4999] + (long)real);
    }

    // ---- Structs ----

    [MethodImpl(Apart)] static T Pick<T>(int a, T first, double b, long c, long d, T second, int e) => a + b + c + d > e ? first : second;

    [MethodImpl(Apart)]
    static void OfSize<T>() where T : struct
    {
        Joined<T, byte>[] items = new Joined<T, byte>[3];
        Span<byte> bytes = MemoryMarshal.AsBytes(items.AsSpan());
        for (int i = 0; i < bytes.Length; i++) bytes[i] = (byte)(200 + 7 * i);
        Joined<byte, T> local = new() { First = 9, Second = items[2].First };
        items[0].First = Pick(1, local.Second, 2, 3, 4, items[1].First, 5);
        local.Second = Pick(1, local.Second, 2, 3, 4, (T)Opaque<object>(items[1].First), 50);
        items[1].First = default;
        AddBytes(bytes);
        AddBytes(local);
    }

    static void AroundSize<T>() where T : struct
    {
        OfSize<T>(); OfSize<Joined<T, byte>>(); OfSize<Joined<T, int>>(); OfSize<Joined<T, Joined<int, short>>>();
        Report($"size {Unsafe.SizeOf<T>()}");
    }

    // ---- Registers ----

    [MethodImpl(Apart)]
    static long Turn(int depth, long a, int b, long c, byte d, long e, long f, short g, long h, long i, float p, double q, float r,
        double s, double t, double u, double v, double w, float x, double y)
    {
        if (depth == 0) return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + 23 * i + (long)(p + 2 * q + 3 * r + 4 * s + 5 * t + 6 * u + 7 * v + 8 * w + 9 * x + 10 * y);
        return Turn(depth - 1, c, g, a, (byte)b, f, h, d, i, e, r, s, p, t, q, y, w, v, p, u) ^ (a << b) ^ (long)(q * x);
    }

    [MethodImpl(Apart)]
    static void Crowd(long a, int rounds)
    {
        long b = a + 1, c = a * 3, d = a ^ 9, e = ~a, f = a << 7, g = -a, h = a * a, i = 5, j = 6, k = 7, l = 8, m = 9, n = 10;
        int o = 11, p = 12, q = 13, r = 14, s = 15, t = 16, u = 17, v = 18, w = 19, x = 20, y = 21, z = 22;
        for (int round = 0; round < rounds; round++)
        {
            (a, b, c, d, e, f, g, h, i, j, k, l, m, n) = (b, c, a, e / (o | 1), d, g << p, f, i, h % (q | 1), k, l, m, n, j + a);
            (o, p, q, r, s, t, u, v, w, x, y, z) = (p, q, o + 2, s, r >> t, u, t, (int)BitOperations.RotateLeft((uint)w, x), v, y, z, x - (int)b);
            if (round % 3 == 0) Add((long)Math.BigMul((ulong)c, (ulong)g, out _));
            try { k += 100 / (round & 3); }
            catch (DivideByZeroException) { (l, z, a) = (l + u, z + 1, a ^ n); }
        }
        foreach (long each in new[] { a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z }) Add(each);
    }

    [MethodImpl(Apart)] static long Whole(long value) => value;
    [MethodImpl(Apart)] static long Unsigned(uint value) => value;

    [MethodImpl(Apart)]
    static void Halves(long value)
    {
        Add(((delegate*<long, uint>)(delegate*<long, long>)&Whole)(value));
        Add(((delegate*<long, long>)(delegate*<uint, long>)&Unsigned)(value));
        Add(Unsafe.BitCast<long, Joined<uint, int>>(value).First + (long)(double)(uint)value + (long)(float)(ulong)value);
        (sbyte small, short medium, int large) = ((sbyte)value, (short)value, (int)value);
        Add(Interlocked.CompareExchange(ref small, -2, -1) + Interlocked.CompareExchange(ref medium, -2, -1) + small + medium);
        Add((uint)Interlocked.CompareExchange(ref large, -2, -1) + (long)(uint)Interlocked.Exchange(ref small, -3) + large);
    }

    static void Main()
    {
        Around<Bit<Three>>(); Around<Bit<Twelve>>(); Around<Bit<ThirtyOne>>(); Around<Bit<More<ThirtyOne>>>();
        Around<Bit<SixtyThree>>(); Around<Stripes>();

        long* block = stackalloc long[] { 0x0102030405060708, -9 };
        for (int n = 0; n < 2; n++) { FarFields(new Wide(), 300 * n); FarIndices((byte*)block, n); LargeFrame(n, 2.5); }
        Report("offsets");

        AroundSize<byte>(); AroundSize<Vector2>(); AroundSize<Vector3>(); AroundSize<Joined<Vector4, Vector3>>();
        AroundSize<Joined<Matrix4x4, Matrix4x4>>();

        foreach (long a in Edges)
        {
            Add(Turn(7, a, -2, 3, 250, 5, 6, -7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
            Crowd(a, 9);
            Halves(a);
        }
        Report("registers");
    }
}
