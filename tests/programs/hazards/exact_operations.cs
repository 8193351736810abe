// Operations that a C compiler would like to merge: an atomic with the load of its operand, a product with a sum,
// and a loop that never ends with the code after it.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    static long wide = 10;
    static int narrow = 10;
    static volatile bool hasEntered, hasLeft;

    [MethodImpl(Apart)] static void Expose(ref long place) => place += 11;
    [MethodImpl(Apart)] static long Wide() => wide = Interlocked.Add(ref wide, wide);
    [MethodImpl(Apart)] static int Narrow() => narrow = Interlocked.Add(ref narrow, narrow);
    [MethodImpl(Apart)] static long Local() { long local = 0; Expose(ref local); return Interlocked.Add(ref local, local); }
    [MethodImpl(Apart)] static int Element(int[] items) => Interlocked.Add(ref items[1], items[1]);
    [MethodImpl(Apart)] static int Swapped(ref int place) { int old = place; return Interlocked.Exchange(ref place, old + 1) + old; }

    [MethodImpl(Apart)] static double Product(double a, double b, double c) => a * b + c;
    [MethodImpl(Apart)] static float Product(float a, float b, float c) => c - a * b;
    [MethodImpl(Apart)] static double Half(double a, double c) => a / 2 + c;
    [MethodImpl(Apart)] static Vector4 Product(Vector4 a, Vector4 b, Vector4 c) => a * b + c;
    [MethodImpl(Apart)] static Vector4 Scaled(Vector4 a, float b, Vector4 c) => a * b + c;
    [MethodImpl(Apart)] static Vector3 Cross(Vector3 a, Vector3 b) => Vector3.Cross(a, b);

    [MethodImpl(Apart)]
    static void SeekEven(uint odd)
    {
        hasEntered = true;
        while (odd != 4) odd = odd * 3 + 2;
        hasLeft = true;
    }

    static void Main()
    {
        int place = 3;
        Console.WriteLine($"{Wide()} {Narrow()} {Local()} {Element([1, 6])} {Swapped(ref place)}");

        const double Near = 1 + 1.0 / (1 << 30);
        const float Close = 1 + 1f / (1 << 13);
        Console.WriteLine($"{Product(Near, Near, -(Near * Near))} {Product(Close, Close, Close * Close)} {Half(double.Epsilon, double.Epsilon)}");
        Console.WriteLine($"{Product(new Vector4(Close), new(Close), new(-(Close * Close)))} {Scaled(new(Close), Close, new(-(Close * Close)))}");
        Console.WriteLine(Cross(new(Close), new(Close)));

        new Thread(() => SeekEven(1)) { IsBackground = true }.Start();
        while (!hasEntered) Thread.Yield();
        Thread.Sleep(20);
        Console.WriteLine(hasLeft);
    }
}
