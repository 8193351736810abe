// Structs of every register class go to C and back, directly and through callbacks.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

record struct Bytes3(byte A, byte B, byte C);
record struct Floats2(float A, float B);
record struct Floats3(float A, float B, float C);
record struct Doubles4(double A, double B, double C, double D);
record struct Mixed8(int A, float B);
record struct WordThenDouble(long A, double B);
record struct DoubleThenWord(double A, long B);
record struct Words3(long A, long B, long C);
record struct Nested(Floats2 A, double B);

[StructLayout(LayoutKind.Explicit)]
record struct Overlapping([field: FieldOffset(0)] float A, [field: FieldOffset(0)] int B);

[StructLayout(LayoutKind.Sequential, Pack = 1)]
record struct Packed9(byte A, long B);

[InlineArray(4)]
struct Fixed4
{
    float item;

    public Fixed4(float start) => (this[0], this[1], this[2], this[3]) = (start, start + 1, start + 2, start + 3);

    public override string ToString() => $"{this[0]} {this[1]} {this[2]} {this[3]}";
}

static unsafe class Program
{
    static readonly nint Library = NativeLibrary.Load("struct_passing", typeof(Program).Assembly, null);

    delegate double Many(int a, float b, int c, double d, int e, float f, int g, double h, int i, float j, int k, double l,
        int m, float n, int o, double p, sbyte q, float r, int s, double t);

    [DllImport("struct_passing")] static extern double call_many(Many function);

    static T Choose<T>(double x, long total, T first, T third, int last, double* sum)
    {
        *sum = x + total + last;
        return last == 6 ? first : third;
    }

    [UnmanagedCallersOnly]
    static Bytes3 OnBytes3(double x, long a, long b, long c, long d, long e, Bytes3 p, Bytes3 q, Bytes3 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Floats2 OnFloats2(double x, long a, long b, long c, long d, long e, Floats2 p, Floats2 q, Floats2 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Floats3 OnFloats3(double x, long a, long b, long c, long d, long e, Floats3 p, Floats3 q, Floats3 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Doubles4 OnDoubles4(double x, long a, long b, long c, long d, long e, Doubles4 p, Doubles4 q, Doubles4 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Mixed8 OnMixed8(double x, long a, long b, long c, long d, long e, Mixed8 p, Mixed8 q, Mixed8 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static WordThenDouble OnWordThenDouble(double x, long a, long b, long c, long d, long e, WordThenDouble p, WordThenDouble q, WordThenDouble r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static DoubleThenWord OnDoubleThenWord(double x, long a, long b, long c, long d, long e, DoubleThenWord p, DoubleThenWord q, DoubleThenWord r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Words3 OnWords3(double x, long a, long b, long c, long d, long e, Words3 p, Words3 q, Words3 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Overlapping OnOverlapping(double x, long a, long b, long c, long d, long e, Overlapping p, Overlapping q, Overlapping r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Packed9 OnPacked9(double x, long a, long b, long c, long d, long e, Packed9 p, Packed9 q, Packed9 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Fixed4 OnFixed4(double x, long a, long b, long c, long d, long e, Fixed4 p, Fixed4 q, Fixed4 r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    [UnmanagedCallersOnly]
    static Nested OnNested(double x, long a, long b, long c, long d, long e, Nested p, Nested q, Nested r, int last, double* sum) =>
        Choose(x, a + b + c + d + e, p, r, last, sum);

    static void Pass<T>(string name, T first, T third, delegate* unmanaged<double, long, long, long, long, long, T, T, T, int, double*, T> callback)
        where T : unmanaged
    {
        var echo = (delegate* unmanaged<T, T>)NativeLibrary.GetExport(Library, "echo_" + name);
        var crowded = (delegate* unmanaged<double, long, long, long, long, long, T, T, T, int, double*, T>)NativeLibrary.GetExport(Library, "crowded_" + name);
        var call = (delegate* unmanaged<void*, T, T, int, double*, T>)NativeLibrary.GetExport(Library, "call_" + name);
        double sum;
        Console.WriteLine($"{name}: {echo(first)}");
        foreach (int last in new[] { 6, 7 })
        {
            Console.WriteLine($"  to C: {crowded(0.5, 1, 2, 3, 4, 5, first, first, third, last, &sum)} {sum}");
            Console.WriteLine($"  from C: {call(callback, first, third, last, &sum)} {sum}");
        }
    }

    static void Main()
    {
        Pass<Bytes3>("bytes3", new(1, 2, 3), new(4, 5, 6), &OnBytes3);
        Pass<Floats2>("floats2", new(1.5f, 2), new(3, 4.5f), &OnFloats2);
        Pass<Floats3>("floats3", new(1, 2, 3), new(4, 5, 6), &OnFloats3);
        Pass<Doubles4>("doubles4", new(1, 2, 3, 4), new(5, 6, 7, 8), &OnDoubles4);
        Pass<Mixed8>("mixed8", new(-1, 2.5f), new(3, 4.5f), &OnMixed8);
        Pass<WordThenDouble>("word_then_double", new(-1, 2.5), new(3, 4.5), &OnWordThenDouble);
        Pass<DoubleThenWord>("double_then_word", new(1.5, -2), new(3.5, 4), &OnDoubleThenWord);
        Pass<Words3>("words3", new(1, 2, 3), new(4, 5, 6), &OnWords3);
        Pass<Overlapping>("overlapping", new(0, 77), new(0, 88), &OnOverlapping);
        Pass<Packed9>("packed9", new(1, -2), new(3, -4), &OnPacked9);
        Pass<Fixed4>("fixed4", new(1), new(5), &OnFixed4);
        Pass<Nested>("nested", new(new(1, 2), 3), new(new(4, 5), 6), &OnNested);
        Console.WriteLine(call_many((a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t) =>
        {
            Console.WriteLine(string.Join(' ', a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t));
            return 0.125;
        }));
    }
}
