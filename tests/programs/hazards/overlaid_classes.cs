// A class laid over an array or a string sees their stores in a hot loop, and they see its, whatever it is called.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class ArrayView { public IntPtr Length; public int First; }
sealed class StringView { public int Length; public char First; }
sealed class StructView { public IntPtr Length; public Point First; }
struct Point { public int X, Y; }
[StructLayout(LayoutKind.Explicit)] struct Either { [FieldOffset(0)] public int[] Array; [FieldOffset(0)] public ArrayView View; }

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    [MethodImpl(Apart)] static long ReadField(int[] a, ArrayView v, int n) { long s = 0; for (int i = 0; i < n; i++) { a[0] = i; s += v.First; } return s; }
    [MethodImpl(Apart)] static long ReadElement(int[] a, ArrayView v, int n) { long s = 0; for (int i = 0; i < n; i++) { v.First = i; s += a[0]; } return s; }
    [MethodImpl(Apart)] static long ReadString(string t, int n) { long s = 0; var v = Unsafe.As<StringView>(t); for (int i = 0; i < n; i++) { v.First = (char)i; s += t[0]; } return s; }
    [MethodImpl(Apart)] static long ReadStruct(Point[] a, StructView v, int n) { long s = 0; for (int i = 0; i < n; i++) { a[0].Y = i; s += v.First.Y; } return s; }
    [MethodImpl(Apart)] static long ReadUnion(Either e, int n) { long s = 0; for (int i = 0; i < n; i++) { e.Array[0] = i; s += e.View.First; } return s; }
    [MethodImpl(Apart)] static int Straight(int[] a, ArrayView v) { v.First = 1; a[0] = 2; return v.First; }

    [MethodImpl(Apart)]
    static long AfterCast(int[] a, object o, int n)
    {
        var v = Unsafe.As<ArrayView>((ICloneable)o);
        long s = 0;
        for (int i = 0; i < n; i++) { a[0] = i; s += v.First; }
        return s;
    }

    static void Main()
    {
        const int Rounds = 100_000;
        var numbers = new int[4];
        var points = new Point[4];
        var view = Unsafe.As<ArrayView>(numbers);
        Console.WriteLine(ReadField(numbers, view, Rounds));
        Console.WriteLine(ReadElement(numbers, view, Rounds));
        Console.WriteLine(ReadString(new string('a', 3), Rounds));
        Console.WriteLine(ReadStruct(points, Unsafe.As<StructView>(points), Rounds));
        Console.WriteLine(ReadUnion(new Either { Array = numbers }, Rounds));
        Console.WriteLine(Straight(numbers, view));
        Console.WriteLine(AfterCast(numbers, numbers, Rounds));
    }
}
