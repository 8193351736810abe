// The interpreter does many comparisons by one general step, and a product with its sum by another, and a float's load with
// its arithmetic by a third. Each must still be exact at the edges, wherever its sources are.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static readonly double[] Reals =
        [0.0, -0.0, 1, -1, 0.1, -3.7, 1e-45, 5e-324, 3e38, -1e308, double.PositiveInfinity, double.NegativeInfinity, double.NaN];

    static readonly long[] Integers =
        [0, 1, -1, 2, 255, int.MaxValue, int.MinValue, uint.MaxValue, 1L << 32, -1L << 32, long.MaxValue, long.MinValue];

    static long hash;

    static void Main()
    {
        foreach (double a in Reals)
            foreach (double b in Reals)
                foreach (double c in Reals)
                {
                    Singles((float)a, (float)b, (float)c);
                    Doubles(a, b, c);
                    Fields(new Pair { Single = (float)a, Double = a }, new Pair { Single = (float)b, Double = b }, c);
                }
        try
        {
            Fields(new Pair(), null, 1);
        }
        catch (NullReferenceException)
        {
            Console.WriteLine("null");
        }
        Console.WriteLine(hash);
        foreach (long a in Integers)
            foreach (long b in Integers)
            {
                Narrow((int)a, (int)b);
                Wide(a, b);
                Mix(Orders(new Pair { Narrow = (int)a, Wide = a }, (int)b, b));
                Console.WriteLine($"{Outcomes((int)a, (int)b)} {Outcomes(a, b)} {hash}");
            }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Mix(params ReadOnlySpan<long> values)
    {
        foreach (long value in values)
            hash = (hash ^ value ^ value >>> 32) * 1_000_003;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MixReals(double a, double b, double c, double d, double e, double f)
    {
        foreach (double value in (double[])[a, b, c, d, e, f])
            Mix(double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Singles(float a, float b, float c)
    {
        MixReals(a + b, a - b, a * b, a * b + c, a * b - c, c - a * b);
        MixReals((a + b) * c, a * b - b * c, a * c + b * 0.3f + c * a, 2 - a * b, (a - b) * -0f, a + b + c + 0f);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Doubles(double a, double b, double c)
    {
        MixReals(a + b, a - b, a * b, a * b + c, a * b - c, c - a * b);
        MixReals((a + b) * c, a * b - b * c, a * c + b * 0.3 + c * a, 2 - a * b, (a - b) * -0.0, a + b + c + 0.0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Narrow(int a, int b) =>
        Mix(a + b, (uint)(a - b), 7 - a, (a + b) * -3, (uint)(a << 30), b << 31, (a - b) & -256, (byte)(a + b), (uint)(b - (a & 7)));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Wide(long a, long b) =>
        Mix(a + -5, b + (1L << 31), (a - b) & -1L << 33, (uint)a, (int)a + (int)b, (uint)((int)b + 1), a + b + int.MinValue);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Outcomes(int a, int b)
    {
        int passed = 0;
        if (a == b) passed += 1;
        if (a < b) passed += 2;
        if (a - 1 <= b) passed += 4;
        if ((uint)a < (uint)b) passed += 8;
        if ((uint)(a + 1) >= (uint)b) passed += 16;
        if (a > -1) passed += 32;
        if ((uint)b > int.MaxValue - 1) passed += 64;
        return passed;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Outcomes(long a, long b)
    {
        int passed = 0;
        if (a == b) passed += 1;
        if (a < b) passed += 2;
        if (a - 1 <= b) passed += 4;
        if ((ulong)a < (ulong)b) passed += 8;
        if ((ulong)(a + 1) >= (ulong)b) passed += 16;
        if (a > uint.MaxValue) passed += 32;
        if (b != 0) passed += 64;
        return passed;
    }

    sealed class Pair
    {
        public float Single;
        public double Double;
        public int Narrow, Passed;
        public long Wide;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fields(Pair a, Pair b, double c)
    {
        MixReals(a.Single - b.Single, a.Double - b.Double, c * c * b.Double, a.Double - c * c, c * 2 + a.Double, (float)c * a.Single);
        a.Double -= b.Double * c;
        b.Double += a.Double * c;
        a.Single *= b.Single + 1;
        b.Single -= a.Single - b.Single;
        MixReals(a.Single, a.Double, b.Single, b.Double, a.Single + b.Single, a.Double * b.Double);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Orders(Pair pair, int narrow, long wide)
    {
        if (pair.Narrow == narrow) pair.Passed ^= 1 << 0;
        if (pair.Narrow != narrow) pair.Passed ^= 1 << 1;
        if (pair.Narrow < narrow) pair.Passed ^= 1 << 2;
        if (pair.Narrow <= narrow) pair.Passed ^= 1 << 3;
        if (pair.Narrow > narrow) pair.Passed ^= 1 << 4;
        if (pair.Narrow >= narrow) pair.Passed ^= 1 << 5;
        if ((uint)pair.Narrow < (uint)narrow) pair.Passed ^= 1 << 6;
        if ((uint)pair.Narrow <= (uint)narrow) pair.Passed ^= 1 << 7;
        if ((uint)pair.Narrow > (uint)narrow) pair.Passed ^= 1 << 8;
        if ((uint)pair.Narrow >= (uint)narrow) pair.Passed ^= 1 << 9;
        if (pair.Wide == wide) pair.Passed ^= 1 << 10;
        if (pair.Wide != wide) pair.Passed ^= 1 << 11;
        if (pair.Wide < wide) pair.Passed ^= 1 << 12;
        if (pair.Wide <= wide) pair.Passed ^= 1 << 13;
        if (pair.Wide > wide) pair.Passed ^= 1 << 14;
        if (pair.Wide >= wide) pair.Passed ^= 1 << 15;
        if ((ulong)pair.Wide < (ulong)wide) pair.Passed ^= 1 << 16;
        if ((ulong)pair.Wide <= (ulong)wide) pair.Passed ^= 1 << 17;
        if ((ulong)pair.Wide > (ulong)wide) pair.Passed ^= 1 << 18;
        if ((ulong)pair.Wide >= (ulong)wide) pair.Passed ^= 1 << 19;
        if (pair.Wide < long.MinValue + 1) pair.Passed ^= 1 << 20;
        if (pair.Wide >= 1L << 32) pair.Passed ^= 1 << 21;
        if ((ulong)pair.Wide > long.MaxValue) pair.Passed ^= 1 << 22;
        if (pair.Wide != -1L << 32) pair.Passed ^= 1 << 23;
        if (pair.Narrow <= int.MinValue) pair.Passed ^= 1 << 24;
        return pair.Passed;
    }
}
