// target: net10.0
using System;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

/// <summary>Checks an asset three ways: a hash of stripes like XXH3's, Adler-32, and rounds of ChaCha.</summary>
internal static class Hashing
{
    private static readonly byte[] Asset = new byte[16 * 1024];

    private static int Main(string[] args)
    {
        var random = new Rng(1);
        for (int i = 0; i < Asset.Length; i++)
            Asset[i] = (byte)random.Next(256);
        return Harness.Run("Hashing", args, 400, Check);
    }

    private static long Check(int times)
    {
        long sum = 0;
        for (uint i = 0; i < times; i++)
        {
            sum = Checksum.Mix(sum, (long)(Stripes(Asset, i) >> 16));
            sum = Checksum.Mix(sum, Adler(Asset));
            sum = Checksum.Mix(sum, ChaCha(Asset.AsSpan(0, 2048), i));
        }
        return sum;
    }

    private static Vector128<ulong> Accumulate(Vector128<ulong> sums, Vector128<ulong> data, Vector128<ulong> key)
    {
        Vector128<ulong> keyed = data ^ key;
        Vector128<ulong> swapped = Vector128.Shuffle(data.AsUInt32(), Vector128.Create(2u, 3, 0, 1)).AsUInt64();
        return sums + swapped + (keyed & Vector128.Create((ulong)uint.MaxValue)) * (keyed >> 32);
    }

    private static ulong Stripes(ReadOnlySpan<byte> bytes, ulong seed)
    {
        ReadOnlySpan<ulong> words = MemoryMarshal.Cast<byte, ulong>(bytes);
        ref ulong start = ref MemoryMarshal.GetReference(words);
        Vector128<ulong> first = Vector128.Create(seed), second = ~first;
        Vector128<ulong> key = Vector128.Create(0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F);
        for (nuint at = 0; at + 4 <= (nuint)words.Length; at += 4)
        {
            first = Accumulate(first, Vector128.LoadUnsafe(ref start, at), key);
            second = Accumulate(second, Vector128.LoadUnsafe(ref start, at + 2), key);
        }
        return Vector128.Sum(first ^ second >> 29);
    }

    private static uint Adler(ReadOnlySpan<byte> bytes)
    {
        const uint Modulus = 65521;
        const int Block = 2048;
        Vector128<ushort> early = Vector128.Create((ushort)16, 15, 14, 13, 12, 11, 10, 9);
        Vector128<ushort> late = Vector128.Create((ushort)8, 7, 6, 5, 4, 3, 2, 1);
        uint plain = 1, weighted = 0;
        for (; !bytes.IsEmpty; bytes = bytes[Block..])
        {
            Vector128<uint> sums = Vector128.CreateScalar(plain), weightedSums = Vector128.CreateScalar(weighted);
            for (int at = 0; at < Block; at += 16)
            {
                var (lower, upper) = Vector128.Widen(Vector128.Create(bytes[at..]));
                Vector128<ushort> pairs = lower + upper, products = lower * early + upper * late;
                weightedSums += (sums << 4) + Vector128.WidenLower(products) + Vector128.WidenUpper(products);
                sums += Vector128.WidenLower(pairs) + Vector128.WidenUpper(pairs);
            }
            (plain, weighted) = (Vector128.Sum(sums) % Modulus, Vector128.Sum(weightedSums) % Modulus);
        }
        return weighted << 16 | plain;
    }

    private static Vector128<uint> Rotate(Vector128<uint> lanes, int bits) => lanes << bits | lanes >> (32 - bits);

    private static uint ChaCha(ReadOnlySpan<byte> bytes, uint seed)
    {
        ReadOnlySpan<Vector128<uint>> rows = MemoryMarshal.Cast<byte, Vector128<uint>>(bytes);
        Vector128<uint> digest = Vector128.Create(seed);
        for (int at = 0; at < rows.Length; at += 4)
        {
            Vector128<uint> a = rows[at] ^ digest, b = rows[at + 1], c = rows[at + 2], d = rows[at + 3];
            for (int round = 0; round < 8; round++)
            {
                a += b;
                d = Rotate(d ^ a, 16);
                c += d;
                b = Rotate(b ^ c, 12);
                a += b;
                d = Rotate(d ^ a, 8);
                c += d;
                b = Vector128.Shuffle(Rotate(b ^ c, 7), Vector128.Create(1u, 2, 3, 0));
                c = Vector128.Shuffle(c, Vector128.Create(2u, 3, 0, 1));
                d = Vector128.Shuffle(d, Vector128.Create(3u, 0, 1, 2));
            }
            digest = a + b + c + d;
        }
        return Vector128.Sum(digest);
    }
}
