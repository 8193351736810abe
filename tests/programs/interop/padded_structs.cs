// Padding in a struct travels as more of the field before it, in every position and direction.
using System;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Sequential, Size = 8)] struct Floats2 { float a; }
[StructLayout(LayoutKind.Sequential, Size = 12)] struct Floats3 { float a; }
[StructLayout(LayoutKind.Explicit, Size = 16)] struct Floats4 { [FieldOffset(0)] float a; }
[StructLayout(LayoutKind.Explicit)] struct Ends { [FieldOffset(0)] float a; [FieldOffset(12)] float b; }
struct Nested { Floats2 a, b; }
[StructLayout(LayoutKind.Sequential, Size = 20)] struct Floats5 { float a; }
[StructLayout(LayoutKind.Sequential, Size = 16)] struct Doubles2 { double a; }
[StructLayout(LayoutKind.Sequential, Size = 32)] struct Doubles4 { double a; }
[StructLayout(LayoutKind.Sequential, Size = 16)] struct Ints4 { int a; }
[StructLayout(LayoutKind.Sequential, Size = 16)] struct IntThenFloats { int a; float b; }
[StructLayout(LayoutKind.Sequential, Size = 16)] struct FloatThenInts { float a; int b; }

static unsafe class Program
{
    static readonly nint Library = NativeLibrary.Load("padded_structs", typeof(Program).Assembly, null);

    [UnmanagedCallersOnly] static Floats3 OnFloats3(Floats3 a, long x, Floats3 b, Floats3 c, Floats3 d, Floats3 e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static Floats4 OnFloats4(Floats4 a, long x, Floats4 b, Floats4 c, Floats4 d, Floats4 e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static Ends OnEnds(Ends a, long x, Ends b, Ends c, Ends d, Ends e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static Nested OnNested(Nested a, long x, Nested b, Nested c, Nested d, Nested e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static Floats5 OnFloats5(Floats5 a, long x, Floats5 b, Floats5 c, Floats5 d, Floats5 e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static Doubles2 OnDoubles2(Doubles2 a, long x, Doubles2 b, Doubles2 c, Doubles2 d, Doubles2 e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static Doubles4 OnDoubles4(Doubles4 a, long x, Doubles4 b, Doubles4 c, Doubles4 d, Doubles4 e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static Ints4 OnInts4(Ints4 a, long x, Ints4 b, Ints4 c, Ints4 d, Ints4 e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static IntThenFloats OnIntThenFloats(IntThenFloats a, long x, IntThenFloats b, IntThenFloats c, IntThenFloats d, IntThenFloats e, double y) => Show(a, x, e, y);
    [UnmanagedCallersOnly] static FloatThenInts OnFloatThenInts(FloatThenInts a, long x, FloatThenInts b, FloatThenInts c, FloatThenInts d, FloatThenInts e, double y) => Show(a, x, e, y);

    static string Hex<T>(T value) where T : unmanaged => Convert.ToHexString(new ReadOnlySpan<byte>(&value, sizeof(T)));

    static T Show<T>(T first, long x, T last, double y) where T : unmanaged
    {
        Console.WriteLine($"  given {Hex(first)} {x} {Hex(last)} {y}");
        return last;
    }

    static void Pass<T>(string name, delegate* unmanaged<T, long, T, T, T, T, double, T> callback) where T : unmanaged
    {
        var make = (delegate* unmanaged<int, T>)NativeLibrary.GetExport(Library, "make_" + name);
        var take = (delegate* unmanaged<T, long, T, T, T, T, double, uint>)NativeLibrary.GetExport(Library, "take_" + name);
        var call = (delegate* unmanaged<void*, uint>)NativeLibrary.GetExport(Library, "call_" + name);
        Console.WriteLine($"{typeof(T)}: {Hex(make(16))} {take(make(1), 7, make(2), make(3), make(4), make(5), 8)}");
        Console.WriteLine($"  returned {call(callback)}");
    }

    static void Main()
    {
        Pass<Floats3>("floats3", &OnFloats3);
        Pass<Floats4>("floats4", &OnFloats4);
        Pass<Ends>("floats4", &OnEnds);
        Pass<Nested>("floats4", &OnNested);
        Pass<Floats5>("floats5", &OnFloats5);
        Pass<Doubles2>("doubles2", &OnDoubles2);
        Pass<Doubles4>("doubles4", &OnDoubles4);
        Pass<Ints4>("ints4", &OnInts4);
        Pass<IntThenFloats>("int_then_floats", &OnIntThenFloats);
        Pass<FloatThenInts>("float_then_ints", &OnFloatThenInts);
    }
}
