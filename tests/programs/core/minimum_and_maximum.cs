// Math.Min and Math.Max are single operations: every width, NaN, the two zeros, and constants that fold.
using System;

static class MinimumAndMaximum
{
    static string Show(double x) => double.IsNaN(x) ? "NaN" : x.ToString("R");

    static void Main()
    {
        double[] reals = [double.NaN, double.NegativeInfinity, -1.5, -0.0, 0.0, 2, double.PositiveInfinity];
        foreach (double a in reals)
        {
            foreach (double b in reals)
                Console.Write($"{Show(Math.Min(a, b))},{Show(Math.Max(a, b))},{Show(MathF.Min((float)a, (float)b))} ");
            Console.WriteLine($"{Show(Math.Max((float)a, 0f))} {Show(Math.Min(0f, (float)a))} {Show(Math.Max(-0.0, a))}");
        }
        long[] integers = [long.MinValue, int.MinValue, -129, -1, 0, 200, 40000, uint.MaxValue, long.MaxValue];
        foreach (long a in integers)
        {
            foreach (long b in integers)
            {
                Console.Write($"{Math.Min(a, b)},{Math.Max((int)a, (int)b)},{Math.Min((uint)a, (uint)b)},");
                Console.Write($"{Math.Max((ulong)a, (ulong)b)},{Math.Max((byte)a, (byte)b)},{Math.Min((short)a, (short)b)} ");
            }
            Console.WriteLine($"{Math.Max(-5, (int)a)} {Math.Min(a, 7L)} {Math.Min((nint)a, 3)}");
        }
        Console.WriteLine($"{Math.Min(-3, 2)} {Math.Max(-3L, 2L)} {Show(Math.Min(0.0, -0.0))} {Show(Math.Max(1f, float.NaN))}");
    }
}
