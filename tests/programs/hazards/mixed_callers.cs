// Arguments and results of every shape, between methods that are optimized and methods that never are.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

record struct Three(byte A, byte B, byte C);
record struct Four(long A, string B, double C, int D);
record struct Five(long A, long B, object C, float D, long E);
[InlineArray(100)] struct Hundred { long first; }

static class Program
{
    static string Show(params object[] values) => string.Join(' ', values);

    [MethodImpl(NoInlining)]
    static Five FastWide(float a, double b, float c, double d, float e, double f, float g, double h, float i, double j,
                         int k, Five l, Three m, Four n, short o, Five p, Vector3 q)
    {
        Console.WriteLine(Show(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q));
        return p with { A = l.E };
    }

    [MethodImpl(NoOptimization)]
    static Five SlowWide(float a, double b, float c, double d, float e, double f, float g, double h, float i, double j,
                         int k, Five l, Three m, Four n, short o, Five p, Vector3 q) =>
        FastWide(i, j, a, b, c, d, e, f, g, h, ~k, p, m, n, o, l, q);

    // Its floats overflow before any word has been passed.
    [MethodImpl(NoOptimization)]
    static float SlowFloats(float a, float b, float c, float d, float e, float f, float g, float h, float i, int j) =>
        a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + j;

    [MethodImpl(NoInlining)]
    static T Fast<T>(T value, bool fails) => fails ? throw new FormatException() : value;

    [MethodImpl(NoOptimization)]
    static T Slow<T>(T value, bool fails) => Fast(value, fails);

    [MethodImpl(NoInlining)]
    static T Through<T>(T value)
    {
        try { value = Slow(default(T), true); }
        catch (FormatException) { }
        return Slow(value, false);
    }

    static void Main()
    {
        for (int round = 0; round < 5; round++)
        {
            Five five = new(round, 2, "three", 4.5f, -5);
            Four four = new(-1, "two", 3.25, round);
            Hundred hundred = default;
            hundred[99] = round;
            five = SlowWide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, round, five, new(1, 2, 3), four, -7, five with { B = 9 }, new(1, 2, round));
            hundred = Through(hundred);
            Console.WriteLine(Show(SlowFloats(1, 2, 3, 4, 5, 6, 7, 8, 9, round), Through(five), Through(four), hundred[99],
                                   Through(new Three(7, 8, 9)), Through(-round), Through(1.5f), Through(2.5), Through((sbyte)-3)));
        }
    }
}
