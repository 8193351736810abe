// Every operation of Vector128<T>, Vector64<T> and Vector<T> on every lane type, with seeded operands
// that are rich in edge cases. Each line is a hash of one operation's results. With an argument, it prints each result of the lines
// that start so.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using static System.Runtime.Intrinsics.Vector128;

internal static unsafe class VectorLanes
{
    private const int Rounds = 48;

    private static readonly double[] Reals =
    {
        0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999997, 0.49999999999999994, 8388607.5, 8388609, 4503599627370495.5,
        4503599627370497, 2147483520, 2147483648, -2147483648, -2147483904, 4294967040, 4294967296, 9223372036854775808,
        -9223372036854775808, 18446744073709549568, 18446744073709551616d, 1e-40, 1e-310, float.MaxValue, 1e300,
        double.NaN, -double.NaN, double.PositiveInfinity, double.NegativeInfinity,
    };

    private static readonly List<(string Name, ulong Hash)> Lines = new();
    private static int line;
    private static ulong state = 1;
    private static string group = "";
    private static string? chosen;
    private static (Vector128<ulong>, Vector128<ulong>, Vector128<ulong>) operands;

    // ---- Operands ----

    private static ulong Next()
    {
        state = state * 6364136223846793005 + 1442695040888963407;
        return (state ^ state >> 29) * 0xBF58476D1CE4E5B9 ^ state >> 40;
    }

    private static int Below(int bound) => (int)((Next() >> 20) % (ulong)bound);

    private static ulong IntegerBits(int width) => Below(4) switch
    {
        0 => (ulong)(Below(5) - 2),
        1 => (1UL << (width - 1)) + (ulong)(Below(5) - 2),
        2 => (Below(2) == 0 ? 1UL : ulong.MaxValue) * (1UL << (width / 2 - Below(2))) + (ulong)(Below(3) - 1),
        _ => Next(),
    };

    private static ulong RealBits(int width, bool plain)
    {
        double real = plain || Below(2) == 0 ? (Below(2000001) - 1000000.5) / 31013 : Reals[Below(Reals.Length)];
        return width == 32 ? BitConverter.SingleToUInt32Bits((float)real) : BitConverter.DoubleToUInt64Bits(real);
    }

    private static bool IsReal<T>() => typeof(T) == typeof(float) || typeof(T) == typeof(double);

    // A third of the lanes are those of `like`.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Vector128<byte> Bits(int size, bool isReal, bool plain, Vector128<byte>? like)
    {
        var vector = like.GetValueOrDefault();
        for (int at = 0; at < 16; at += size)
        {
            ulong bits = isReal ? RealBits(8 * size, plain) : IntegerBits(8 * size);
            if (like == null || Below(3) > 0)
                Buffer.MemoryCopy(&bits, (byte*)&vector + at, size, size);
        }
        return vector;
    }

    private static Vector128<T> Any<T>() => Bits(Unsafe.SizeOf<T>(), IsReal<T>(), false, null).As<byte, T>();

    // With no zeros, infinities or NaNs among its reals.
    private static Vector128<T> Plain<T>() => Bits(Unsafe.SizeOf<T>(), IsReal<T>(), true, null).As<byte, T>();

    private static Vector128<T> Like<T>(Vector128<T> other) =>
        Below(6) == 0 ? other : Bits(Unsafe.SizeOf<T>(), IsReal<T>(), false, other.AsByte()).As<byte, T>();

    // Some are out of range.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Vector128<byte> Indices(int size)
    {
        var vector = Vector128<byte>.Zero;
        for (int at = 0; at < 16; at += size)
        {
            ulong index = Below(4) > 0 ? (ulong)Below(16 / size + 1) : IntegerBits(8 * size);
            Buffer.MemoryCopy(&index, (byte*)&vector + at, size, size);
        }
        return vector;
    }

    // ---- Results ----

    // Which NaN an operation gives is the processor's choice.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Record(string name, Vector128<byte> result, int realSize)
    {
        for (int i = 0; realSize == 4 && i < 4; i++)
            ((uint*)&result)[i] = float.IsNaN(((float*)&result)[i]) ? uint.MaxValue : ((uint*)&result)[i];
        ulong* words = (ulong*)&result;
        for (int i = 0; realSize == 8 && i < 2; i++)
            words[i] = double.IsNaN(((double*)words)[i]) ? ulong.MaxValue : words[i];
        if (line == Lines.Count)
            Lines.Add((name, 0));
        ulong hash = (Lines[line].Hash + words[0]) * 0x9E3779B97F4A7C15;
        hash = (BitOperations.RotateLeft(hash, 31) + words[1]) * 0x9E3779B97F4A7C15;
        Lines[line++] = (name, BitOperations.RotateLeft(hash, 31));
        if (chosen != null && $"{group} {name}".StartsWith(chosen))
            Console.WriteLine($"{operands} -> {words[1]:x16} {words[0]:x16}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Note<T>(Vector128<T> result, [CallerArgumentExpression(nameof(result))] string name = "") =>
        Record(name, result.AsByte(), IsReal<T>() ? Unsafe.SizeOf<T>() : 0);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Note<T>(Vector<T> result, [CallerArgumentExpression(nameof(result))] string name = "") =>
        Note(result.AsVector128(), name);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Note<T>(Vector64<T> result, [CallerArgumentExpression(nameof(result))] string name = "") =>
        Note(result.ToVector128(), name);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Note(bool result, [CallerArgumentExpression(nameof(result))] string name = "") =>
        Record(name, Create(result ? 1 : 0).AsByte(), 0);

    // As a double too, which shows whether a narrow one was extended as it should be.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Scalar<T>(T result, [CallerArgumentExpression(nameof(result))] string name = "")
        where T : INumber<T> =>
        Note(Create(double.CreateTruncating(result), T.IsNaN(result) ? 0 : uint.CreateTruncating(result)), name);

    private static void Run<T>(string name, Action<Vector128<T>, Vector128<T>, Vector128<T>> operations)
    {
        group = $"{typeof(T).Name} {name}";
        Lines.Clear();
        for (int round = 0; round < Rounds; round++)
        {
            Vector128<T> a = Any<T>(), b = Like(a), c = Any<T>();
            operands = (a.AsUInt64(), b.AsUInt64(), c.AsUInt64());
            line = 0;
            operations(a, b, c);
        }
        foreach (var (operation, hash) in chosen == null ? Lines : new())
            Console.WriteLine($"{group} {operation} {hash:x16}");
    }

    // ---- For every type ----

    private static void Arithmetic<T>(Vector128<T> a, Vector128<T> b, Vector128<T> c) where T : INumber<T>
    {
        int count = Below(200) - 70;
        Note(a + b); Note(a - b); Note(a * b); Note(-a); Note(+a); Note(a * c[0]); Note(c[1] * a);
        Note(a & b); Note(a | b); Note(a ^ b); Note(~a); Note(AndNot(a, b)); Note(ConditionalSelect(c, a, b));
        Note(a << count); Note(a >> count); Note(a >>> count);
        Note(a << 3); Note(a >> 7); Note(a >>> 1); Note(a >> 33); Note(a << 64);
        Note(Abs(a)); Note(CopySign(a, c)); Note(AddSaturate(a, b)); Note(SubtractSaturate(a, c));
        Note(Min(a, b)); Note(Max(a, b)); Note(Clamp(a, Min(b, c), Max(b, c)));
        Note(MinNumber(a, b)); Note(MaxNumber(a, b)); Note(MinMagnitude(a, c)); Note(MaxMagnitude(a, c));
        Note(MinMagnitudeNumber(a, c)); Note(MaxMagnitudeNumber(a, c));
        Scalar(Sum(a)); Scalar(Dot(a, b));

        Vector128<T> p = Plain<T>(), q = Plain<T>(), divisor = Max(Abs(c) >>> 1, Vector128<T>.One);
        Note(MinNative(p, q)); Note(MaxNative(p, q)); Note(ClampNative(Plain<T>(), Min(p, q), Max(p, q)));
        Note(a / divisor); Note(a / divisor[1]);
    }

    private static void Comparisons<T>(Vector128<T> a, Vector128<T> b, Vector128<T> c) where T : INumber<T>
    {
        Vector128<T> least = Min(a, c), most = Max(a, c);
        Note(Vector128.Equals(a, b)); Note(LessThan(a, b)); Note(LessThanOrEqual(a, b));
        Note(GreaterThan(a, b)); Note(GreaterThanOrEqual(a, b));
        Note(a == b); Note(a != b); Note(a.Equals(b)); Note(EqualsAll(a, b)); Note(EqualsAny(a, c));
        Note(LessThanAll(least, most)); Note(LessThanAny(a, b));
        Note(LessThanOrEqualAll(a, b)); Note(LessThanOrEqualAny(most, least));
        Note(GreaterThanAll(most, least)); Note(GreaterThanAny(a, b));
        Note(GreaterThanOrEqualAll(a, b)); Note(GreaterThanOrEqualAny(least, most));
        Note(IsZero(a)); Note(IsNaN(a)); Note(IsNegative(a)); Note(IsPositive(a)); Note(IsFinite(a));
        Note(IsInfinity(a)); Note(IsNormal(a)); Note(IsSubnormal(a)); Note(IsInteger(a)); Note(IsOddInteger(a));
        Note(All(a, b[0])); Note(Vector128.Any(a, b[1])); Note(None(a, b[0]));
        Scalar(Count(a, b[0])); Scalar(IndexOf(a, b[1])); Scalar(LastIndexOf(a, b[0]));
        Scalar(CountWhereAllBitsSet(Vector128.Equals(a, b))); Scalar(a.ExtractMostSignificantBits());
    }

    private static void Elements<T>(Vector128<T> a, Vector128<T> b, Vector128<T> c) where T : unmanaged, INumber<T>
    {
        int lane = Below(Vector128<T>.Count);
        Note(Vector128<T>.Zero); Note(Vector128<T>.One); Note(Vector128<T>.AllBitsSet); Note(Vector128<T>.Indices);
        Scalar(a.ToScalar()); Scalar(a[1]); Scalar(a[Vector128<T>.Count - 1]); Scalar(a.GetElement(lane));
        Note(a.WithElement(1, b[0])); Note(a.WithElement(lane, c[1]));
        Note(Create(a[1])); Note(CreateScalar(a[1])); Scalar(CreateScalarUnsafe(a[1]).ToScalar());
        Note(CreateSequence(a[0], b[1])); Note(Create(a.GetUpper(), b.GetLower()));
        Note((Vector256.Create(a, b) + Vector256.Create(b, c)).GetUpper());

        T[] memory = new T[3 * Vector128<T>.Count];
        a.StoreUnsafe(ref memory[1]);
        b.StoreUnsafe(ref memory[0], (nuint)(Vector128<T>.Count + lane));
        Note(LoadUnsafe(ref memory[lane])); Note(LoadUnsafe(ref memory[1], (nuint)lane)); Note(Create(memory, 2));
        fixed (T* items = memory)
        {
            c.Store(items + lane);
            Note(Load(items + 1));
        }

        // What the optimizer works out by itself.
        Vector128<T> few = Vector128<T>.Indices - Vector128<T>.One, three = Create(T.One + T.One + T.One);
        Note(few * three); Note(Max(few, three) >> 1); Note(ConditionalSelect(LessThan(few, three), ~few, few ^ three));
        Note(AndNot(few | three, few & three)); Note(EqualsAny(few, three)); Scalar(few.ExtractMostSignificantBits());
    }

    // .NET aligns a local vector. One of these two is at an odd multiple of 8 if only that is kept to.
    private static void Aligned(Vector128<int> a, Vector128<int> b, Vector128<int> c)
    {
        Vector128<int> first = a;
        long between = 0;
        Vector128<int> second = b;
        Note(LoadAligned((int*)&first) + LoadAlignedNonTemporal((int*)&second));
        c.StoreAligned((int*)&first);
        a.StoreAlignedNonTemporal((int*)&second);
        Buffer.MemoryCopy(&second, &between, sizeof(long), sizeof(long));
        Note(first + second); Note(Vector4.LoadAligned((float*)&first).AsVector128().AsInt32()); Scalar(between);
    }

    // The rest of a register must not show.
    private static void Halves<T>(Vector128<T> first, Vector128<T> second, Vector128<T> third) where T : INumber<T>
    {
        Vector64<T> a = first.GetLower(), b = second.GetLower(), c = third.GetUpper();
        Note(a + b); Note(a * c); Note(~a); Note(a >> 3); Note(Vector64.Min(a, c)); Note(Vector64.LessThan(a, b));
        Note(a / (Vector64.Abs(c) >>> 2 | Vector64<T>.One)); Note(Vector64<T>.Indices); Note(Vector64.Create(c[0]));
        Note(a == b); Note(a != b); Note(a.Equals(b)); Note(Vector64.EqualsAny(a, c)); Note(Vector64.LessThanOrEqualAll(a, b));
        Scalar((~a).ExtractMostSignificantBits()); Scalar(Vector64.Sum(Plain<T>().GetLower())); Note(Create(c));
        Note(first.WithUpper(c)); Note(Vector64.CreateScalar(first[1]));
        Scalar(Vector64.Sum(Vector64.Create(-T.Zero))); Scalar(Vector64.Dot(Vector64.Create(-T.Zero), Vector64<T>.One));
    }

    // Vector<T> may be wider on .NET.
    private static Vector<T> Repeated<T>(Vector128<T> vector) => Vector512.Create(vector).AsVector();

    private static void Numerics<T>(Vector128<T> first, Vector128<T> second, Vector128<T> third) where T : INumber<T>
    {
        Vector<T> a = Repeated(first), b = Repeated(second), c = Repeated(third);
        int count = Below(70);
        Note(a + b); Note(a - b); Note(a * b); Note(-a); Note(a * c[1]); Note(a & b | ~c); Note(a ^ b);
        Note(a << count); Note(a >> count); Note(a >>> count); Note(Vector.Abs(a)); Note(Vector.AddSaturate(a, c));
        Note(Vector.Min(a, b)); Note(Vector.Max(a, b)); Note(Vector.ConditionalSelect(Vector.LessThan(a, b), b, c));
        Note(a == b); Note(a.Equals(b)); Note(Vector.GreaterThanAny(a, b)); Note(Vector.LessThanOrEqualAll(a, b));
        Note(new Vector<T>(a[1])); Note(Vector<T>.Indices); Note(a.WithElement(0, b[1])); Note((Vector<byte>)a);
        Note(Vector.AsVectorInt16(a)); Scalar(Vector.Sum(Abs(Plain<T>()).AsVector()));
    }

    private static void RunAll<T>() where T : unmanaged, INumber<T>
    {
        Run<T>("arithmetic", Arithmetic);
        Run<T>("comparisons", Comparisons);
        Run<T>("elements", Elements);
        Run<T>("halves", Halves);
        Run<T>("numerics", Numerics);
    }

    // ---- For one type ----

    private static void Bytes(Vector128<byte> a, Vector128<byte> b, Vector128<byte> c)
    {
        Vector128<sbyte> s = a.AsSByte();
        Note(Shuffle(a, Indices(1))); Note(Shuffle(s, Indices(1).AsSByte())); Note(ShuffleNative(a, b & Create((byte)15)));
        Note(Shuffle(a, Create((byte)3, 2, 1, 0, 16, 255, 128, 127, 15, 15, 0, 9, 8, 7, 6, 5)));
        Note(WidenLower(a)); Note(WidenUpper(a)); Note(WidenLower(s)); Note(Widen(s).Upper);
        Note(Create(a[3], b[0], 1, c[2], a[15], 0, 255, b[9], c[8], a[1], 128, b[2], a[7], c[0], 9, b[15]));
        Note(Create(s[3], -1, s[0], s[9], 0, s[1], -128, s[2], s[8], s[4], s[5], 127, s[6], s[7], s[10], s[15]));
        Note(ShiftLeft(a, 5)); Note(ShiftRightLogical(s, 2)); Note(ShiftRightArithmetic(s, 9));
        Note(Vector64.WidenLower(a.GetLower())); Note(Vector64.WidenUpper(s.GetLower()));
        Note(Vector64.Shuffle(a.GetLower(), Indices(1).GetLower())); Note(Vector64.Narrow(a.AsUInt16().GetLower(), b.AsUInt16().GetUpper()));
        Vector.Widen(Repeated(a), out Vector<ushort> low, out Vector<ushort> high);
        Note(low); Note(Vector.Narrow(low, high) == Repeated(a));
    }

    private static void Shorts(Vector128<short> a, Vector128<short> b, Vector128<short> c)
    {
        Vector128<ushort> u = a.AsUInt16(), v = c.AsUInt16();
        Note(Shuffle(a, Indices(2).AsInt16())); Note(Shuffle(u, Create((ushort)7, 0, 8, 256, 3, 3, 65535, 1)));
        Note(WidenLower(a)); Note(WidenUpper(a)); Note(WidenLower(u)); Note(WidenUpper(u));
        Note(Narrow(a, b)); Note(Narrow(u, v)); Note(NarrowWithSaturation(a, c)); Note(NarrowWithSaturation(u, v));
        Note(Create(a[3], -1, b[0], c[7], 0, a[1], short.MinValue, b[2])); Note(Create(u[1], 0, 65535, v[0], u[7], 1, u[2], v[5]));
    }

    private static void Ints(Vector128<int> a, Vector128<int> b, Vector128<int> c)
    {
        Vector128<uint> u = a.AsUInt32(), v = c.AsUInt32();
        Note(Shuffle(a, Indices(4).AsInt32())); Note(Shuffle(a, Create(1, 0, 3, 3))); Note(Shuffle(u, Create(2u, 4, 0, 1)));
        Note(WidenLower(a)); Note(WidenUpper(a)); Note(WidenLower(u)); Note(WidenUpper(u));
        Note(Narrow(a, b)); Note(Narrow(u, v)); Note(NarrowWithSaturation(a, c)); Note(NarrowWithSaturation(u, v));
        Note(ConvertToSingle(a)); Note(ConvertToSingle(u)); Note(Vector.ConvertToSingle(Repeated(v)));
        Note(Create(a[3], -1, b[0], c[2])); Note(Create(0x7F800001u, u[0], 0xFFBFFFFF, 0)); Note(Create(0x7F800001));
    }

    private static void Longs(Vector128<long> a, Vector128<long> b, Vector128<long> c)
    {
        Vector128<ulong> u = a.AsUInt64(), v = c.AsUInt64();
        Note(Shuffle(a, Indices(8).AsInt64())); Note(Shuffle(a, Create(1L, 0))); Note(Shuffle(u, Create(1UL << 32, 1)));
        Note(Narrow(a, b)); Note(Narrow(u, v)); Note(NarrowWithSaturation(a, c)); Note(NarrowWithSaturation(u, v));
        Note(ConvertToDouble(a)); Note(ConvertToDouble(u));
        Note(Create(a[1], b[0])); Note(Create(7, u[0])); Note(Create(u[1], 0x7FF0000000000001));
    }

    private static void Floats(Vector128<float> a, Vector128<float> b, Vector128<float> c)
    {
        Vector128<float> p = Plain<float>();
        Note(a / b); Note(Sqrt(a)); Note(FusedMultiplyAdd(a, b, c)); Note(Shuffle(a, Create(3, 0, 1, 1)));
        Note(Floor(a)); Note(Ceiling(a)); Note(Round(a)); Note(Truncate(a)); Note(Round(a, MidpointRounding.AwayFromZero));
        Note(ConvertToInt32(a)); Note(ConvertToUInt32(a)); Note(ConvertToInt32Native(p)); Note(ConvertToUInt32Native(Abs(p)));
        Note(Vector64.WidenUpper(a.GetLower())); Note(Vector64.ConvertToInt32(a.GetUpper())); Note(Vector64.Create(a[2], b[0]));
        Note(WidenLower(a)); Note(WidenUpper(a)); Note(Vector.Equals(Repeated(a), Repeated(b)));
    }

    private static void Doubles(Vector128<double> a, Vector128<double> b, Vector128<double> c)
    {
        Vector128<double> p = Plain<double>(), whole = Round(p);
        Note(a / b); Note(a / b[1]); Note(Sqrt(a)); Note(FusedMultiplyAdd(a, b, c)); Note(Shuffle(a, Indices(8).AsInt64()));
        Note(MultiplyAddEstimate(whole, whole, p)); Note(Lerp(whole, -whole, Create(0.25, 2)));
        Note(Floor(a)); Note(Ceiling(a)); Note(Round(a)); Note(Truncate(a)); Note(Round(a, MidpointRounding.AwayFromZero));
        Note(ConvertToInt64(a)); Note(ConvertToUInt64(a)); Note(ConvertToInt64Native(p)); Note(ConvertToUInt64Native(Abs(p)));
        Note(Narrow(a, c)); Note(NarrowWithSaturation(a, c)); Note(Create(a[1], b[0])); Note(Create(-0.0, a[0]));
    }

    // ---- What throws ----

    private static void Try(Func<object> action, [CallerArgumentExpression(nameof(action))] string name = "")
    {
        try
        {
            Console.WriteLine($"{name} {action()}");
        }
        catch (Exception failure)
        {
            Console.WriteLine($"{name} {failure.GetType().Name}");
        }
    }

    private static void Main(string[] args)
    {
        chosen = args.Length > 0 ? args[0] : null;
        RunAll<byte>(); RunAll<sbyte>(); RunAll<short>(); RunAll<ushort>(); RunAll<int>(); RunAll<uint>();
        RunAll<long>(); RunAll<ulong>(); RunAll<float>(); RunAll<double>();
        Run<nint>("arithmetic", Arithmetic);
        Run<nuint>("comparisons", Comparisons);
        Run<byte>("own", Bytes); Run<short>("own", Shorts); Run<int>("own", Ints); Run<long>("own", Longs);
        Run<float>("own", Floats); Run<double>("own", Doubles); Run<int>("aligned", Aligned);

        Try(() => IsHardwareAccelerated && Vector.IsHardwareAccelerated);
        Try(() => typeof(Vector128).GetProperty("IsHardwareAccelerated")!.GetValue(null)!);
        Try(() => (Vector128<nint>.IsSupported, Vector128<char>.IsSupported, Vector<bool>.IsSupported));
        Try(() => Vector128<char>.Count);
        Try(() => default(Vector128<decimal>) + default(Vector128<decimal>));
        Try(() => Vector128<int>.One.As<int, bool>());
        Try(() => Create(1, 2, 3, 4)[4]);
        Try(() => Vector128<byte>.One.WithElement(-1, (byte)0));
        Try(() => Create(1, 2, 3, 4) / Create(1, 1, 0, 1));
        Try(() => Create(long.MinValue) / -1);
        Try(() => Create(sbyte.MinValue) / Create((sbyte)-1));
        Try(() => LoadUnsafe(ref MemoryMarshal.GetReference(Span<int>.Empty)));
        Try(() => Create<short>(new short[7]));
    }
}
