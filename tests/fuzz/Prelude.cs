// The fixed part of every random program. Arguments, if any, name the only methods to run.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static Library;
using static Program;

sealed class Stop(int code) : Exception
{
    public int Code => code;
}

sealed class Cell<T>(T value)
{
    public T Value = value;
}

readonly struct Pair<TFirst, TSecond>(TFirst first, TSecond second)
{
    public TSecond Second => second;

    public Pair<TSecond, TFirst> Swapped() => new(second, first);
}

[InlineArray(8)]
struct Eight<T>
{
    T element;
}

[StructLayout(LayoutKind.Explicit)]
struct Union
{
    [FieldOffset(0)] public long Long;
    [FieldOffset(4)] public int Int;
    [FieldOffset(3)] public short Short;
    [FieldOffset(6)] public ushort Ushort;
    [FieldOffset(0)] public sbyte Sbyte;
    [FieldOffset(7)] public byte Byte;
}

/// <summary>The checksum of all that a method has observed.</summary>
static partial class Sum
{
    public static ulong Value;

    public static void Add(long value) => Value = (Value ^ (ulong)value ^ Value >> 29) * 0x9E3779B97F4A7C15 + 1;
    public static void Add(ulong value) => Add((long)value);
    public static void Add(double value) => Add(double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value));
    public static void Add(bool value) => Add(value ? 1L : 0L);
    public static void Add(Exception error) => Add(error is Stop stop ? stop.Code : error.HResult);
    public static void Add(string text) => Add(text == null ? -1L : text.Length == 0 ? 0L : text[0]);
}

static class Library
{
    public static T Id<T>(T value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T Opaque<T>(T value) => value;

    /// <summary>Shows in the checksum, so it may not be dropped, repeated or moved.</summary>
    public static T Counted<T>(T value)
    {
        Sum.Add(7L);
        return value;
    }

    public static ref T Pick<T>(bool first, ref T left, ref T right) => ref first ? ref left : ref right;

    public static void Swap<T>(ref T left, ref T right) => left = Exchange(ref right, left);

    public static T Exchange<T>(ref T place, T value)
    {
        T old = place;
        place = value;
        return old;
    }

    public static Pair<TFirst, TSecond> MakePair<TFirst, TSecond>(TFirst first, TSecond second) => new(first, second);

    /// <summary>Prints one line, which depends on no other method having run.</summary>
    public static void Report(string[] only, string name, params Action[] calls)
    {
        if (only.Length > 0 && Array.IndexOf(only, name) < 0)
            return;
        Sum.Value = 0;
        int thrown = 0;
        foreach (Action call in calls)
        {
            ResetStatics();
            try
            {
                call();
            }
            catch (Exception error)
            {
                Sum.Add(error);
                thrown++;
            }
            ObserveStatics();
        }
        Console.WriteLine(name + " " + Sum.Value.ToString("x16") + " threw " + thrown.ToString());
    }
}
