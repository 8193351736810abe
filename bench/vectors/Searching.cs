// target: net10.0
using System;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

/// <summary>Splits a table into fields, finds a word in it, and looks keys up in groups of sixteen tags.</summary>
internal static class Searching
{
    private const int Groups = 256;

    private static readonly byte[] Table = new byte[16 * 1024];
    private static readonly byte[] Tags = new byte[16 * Groups];

    private static int Main(string[] args)
    {
        var random = new Rng(2);
        for (int i = 0; i < Table.Length; i++)
            Table[i] = random.Next(24) == 0 ? ",,,\"\n"u8[random.Next(5)] : (byte)('a' + random.Next(26));
        for (int i = 0; i < Tags.Length; i++)
            Tags[i] = (byte)random.Next(128);
        return Harness.Run("Searching", args, 1000, Search);
    }

    private static long Search(int times)
    {
        long sum = 0;
        for (uint i = 0; i < times; i++)
        {
            sum = Checksum.Mix(sum, SumOfSeparators(Table));
            sum = Checksum.Mix(sum, CountWord(Table, "orc"u8));
            sum = Checksum.Mix(sum, LookUp(i));
        }
        return sum;
    }

    private static int SumOfSeparators(ReadOnlySpan<byte> text)
    {
        ref byte start = ref MemoryMarshal.GetReference(text);
        int sum = 0;
        for (int at = 0; at <= text.Length - Vector128<byte>.Count; at += Vector128<byte>.Count)
        {
            Vector128<byte> block = Vector128.LoadUnsafe(ref start, (nuint)at);
            Vector128<byte> found = Vector128.Equals(block, Vector128.Create((byte)','))
                | Vector128.Equals(block, Vector128.Create((byte)'"'))
                | Vector128.Equals(block, Vector128.Create((byte)'\n'));
            for (uint bits = found.ExtractMostSignificantBits(); bits != 0; bits &= bits - 1)
                sum += at + BitOperations.TrailingZeroCount(bits);
        }
        return sum;
    }

    private static int CountWord(ReadOnlySpan<byte> text, ReadOnlySpan<byte> word)
    {
        Vector128<byte> first = Vector128.Create(word[0]), last = Vector128.Create(word[^1]);
        int count = 0;
        for (int at = 0; at + word.Length + 15 <= text.Length; at += 16)
        {
            Vector128<byte> both = Vector128.Equals(Vector128.Create(text[at..]), first)
                & Vector128.Equals(Vector128.Create(text[(at + word.Length - 1)..]), last);
            if (both == Vector128<byte>.Zero)
                continue;
            for (uint bits = both.ExtractMostSignificantBits(); bits != 0; bits &= bits - 1)
                count += text[(at + BitOperations.TrailingZeroCount(bits))..].StartsWith(word) ? 1 : 0;
        }
        return count;
    }

    private static int LookUp(uint key)
    {
        int found = 0;
        for (int i = 0; i < 500; i++)
        {
            key = key * 1664525 + 1013904223;
            Vector128<byte> group = Vector128.Create(Tags, (int)(key >> 8) % Groups * 16);
            found += Vector128.IndexOf(group, (byte)(key >> 25));
        }
        return found;
    }
}
