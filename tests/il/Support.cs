// The types that the IL tests work on, and how they print.
using System;
using System.Globalization;

public struct Triple
{
    public long A, B, C;

    public static Triple From(long first) => new() { A = first, B = first + 1, C = first + 2 };

    public override readonly string ToString() => $"({A}, {B}, {C})";
}

public struct Named
{
    public string Name;
    public byte Rank;

    public static Named From(string name, byte rank) => new() { Name = name, Rank = rank };

    public override readonly string ToString() => $"{Name}#{Rank}";
}

public sealed class Holder
{
    public static long Shared;
    public int Number;
    public double Real;
    public string? Text;
}

public interface IStep
{
    long Step(int remaining, long total);
}

public static class Log
{
    public static void Note(string text) => Console.WriteLine("  " + text);

    public static void Result(object? value, string call) =>
        Console.WriteLine(call + " = " + Convert.ToString(value, CultureInfo.InvariantCulture));

    public static void Thrown(Exception error, string call) => Console.WriteLine(call + " throws " + error.GetType().Name);
}
