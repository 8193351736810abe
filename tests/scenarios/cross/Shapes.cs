using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

// A vector is aligned to its size on x64, and to at most 16 bytes on ARM64.
struct Padded
{
    public byte Tag;
    public Vector256<int> Lanes;
}

static class Shapes
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int SizeOfPadded() => Unsafe.SizeOf<Padded>() * 1000 + 777;

    // The sign of the NaN is the processor's choice.
    public static double Invalid() => Quotient(0, 0);
    static double Quotient(double a, double b) => a / b;

    // Its parameter's type is found by code of the class library, which a tool for another target cannot run.
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Reveal")]
    static extern int Reveal([UnsafeAccessorType("Secret")] object secret);

    static void Main()
    {
        var padded = new Padded[] { new() { Tag = 1 }, new() { Tag = 2, Lanes = Vector256.Create(5) } };
        Console.WriteLine($"{RuntimeInformation.RuntimeIdentifier} {RuntimeInformation.ProcessArchitecture}");
        Console.WriteLine($"{SizeOfPadded()} {padded[1].Tag + padded[1].Lanes[7]} {Reveal(new Secret())}");
        var counts = new Dictionary<string, int>();
        foreach (string word in "the target lays out the fields".Split(' '))
            counts[word] = counts.GetValueOrDefault(word) + 1;
        Console.WriteLine(string.Join(",", counts.Where(pair => pair.Value > 1).Select(pair => pair.Key)));
    }
}

class Secret
{
    int Reveal() => 42;
}
