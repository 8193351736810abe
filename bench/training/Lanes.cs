// target: net10.0
using System;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

/// <summary>Loops over vectors of integers and doubles: scanning, comparing, mixing and summing.</summary>
internal static class Lanes
{
    private static int Main(string[] args) => Harness.Run("Lanes", args, 300, Run);

    private static int CountBetween(ReadOnlySpan<ushort> text, ushort least, ushort most)
    {
        ref ushort start = ref MemoryMarshal.GetReference(text);
        Vector128<ushort> from = Vector128.Create(least), range = Vector128.Create((ushort)(most - least));
        int count = 0;
        for (nuint at = 0; at + 8 <= (nuint)text.Length; at += 8)
        {
            Vector128<ushort> inside = Vector128.LessThanOrEqual(Vector128.LoadUnsafe(ref start, at) - from, range);
            if (inside != Vector128<ushort>.Zero)
                count += BitOperations.PopCount(inside.ExtractMostSignificantBits());
        }
        return count;
    }

    private static int SumOfPlaces(ReadOnlySpan<byte> text, byte first, byte second)
    {
        int sum = 0;
        for (; text.Length >= Vector128<byte>.Count; text = text.Slice(Vector128<byte>.Count))
        {
            Vector128<byte> block = Vector128.Create(text);
            Vector128<byte> found = Vector128.Equals(block, Vector128.Create(first)) | Vector128.Equals(block, Vector128.Create(second));
            uint bits = found.ExtractMostSignificantBits();
            if (bits != 0)
                sum += BitOperations.TrailingZeroCount(bits);
        }
        return sum;
    }

    private static void Fade(ref byte from, ref byte to, nuint length, ushort share)
    {
        for (nuint at = 0; at < length; at += 16)
        {
            var (lower, upper) = Vector128.Widen(Vector128.LoadUnsafe(ref from, at));
            Vector128<byte> faded = Vector128.Narrow(lower * share >> 8, upper * share >> 8);
            Vector128.AddSaturate(faded, Vector128.LoadUnsafe(ref to, at) & Vector128.Create((byte)63)).StoreUnsafe(ref to, at);
        }
    }

    private static uint Scramble(Span<Vector128<uint>> words)
    {
        Vector128<uint> state = Vector128<uint>.Indices;
        for (int i = 0; i < words.Length; i++)
        {
            state += words[i] * 0x85EBCA77;
            state = state << 13 | state >> 19;
            state ^= state >> 15;
            words[i] = state + Vector128.Shuffle(state, Vector128.Create(3u, 0, 1, 2));
        }
        return Vector128.Sum(state);
    }

    private static long Spread(int[] scores, double[] weights)
    {
        Vector<int> least = new(int.MaxValue), most = new(int.MinValue);
        for (int i = 0; i <= scores.Length - Vector<int>.Count; i += Vector<int>.Count)
        {
            var some = new Vector<int>(scores, i);
            (least, most) = (Vector.Min(least, some), Vector.Max(most, some));
            Vector.ConditionalSelect(Vector.GreaterThan(some, Vector<int>.Zero), some - Vector<int>.One, -some).CopyTo(scores, i);
        }
        Vector<double> squares = Vector<double>.Zero;
        foreach (Vector<double> some in MemoryMarshal.Cast<double, Vector<double>>(weights.AsSpan()))
            squares += some * some;
        return Vector.Sum(most - least) + (long)Vector.Sum(squares);
    }

    private static long Run(int rounds)
    {
        var random = new Rng(11);
        byte[] bytes = new byte[4096], canvas = new byte[4096];
        int[] scores = new int[1024];
        double[] weights = new double[512];
        for (int i = 0; i < bytes.Length; i++)
            (bytes[i], scores[i / 4], weights[i / 8]) = ((byte)random.Next(256), random.Next(2000) - 1000, random.Next(9));
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            Fade(ref bytes[0], ref canvas[0], (nuint)bytes.Length, (ushort)(round % 256));
            sum = Checksum.Mix(sum, CountBetween(MemoryMarshal.Cast<byte, ushort>(canvas.AsSpan()), 1000, 4000));
            sum = Checksum.Mix(sum, SumOfPlaces(canvas, 10, 34) + Spread(scores, weights));
            sum = Checksum.Mix(sum, Scramble(MemoryMarshal.Cast<byte, Vector128<uint>>(bytes.AsSpan())));
        }
        return sum;
    }
}
