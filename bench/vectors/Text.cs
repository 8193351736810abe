// target: net10.0
using System;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Text;

/// <summary>Checks the structure of UTF-8, counts its characters, and writes it in hexadecimal UTF-16.</summary>
internal static class Text
{
    private static int Main(string[] args)
    {
        string[] words = ["sword ", "shield ", "of the north ", "épée ", "щит ", "勇者 ", "🐉 "];
        var random = new Rng(4);
        var text = new StringBuilder("   ");
        while (text.Length < 12_000)
            text.Append(words[random.Next(4) == 0 ? random.Next(words.Length) : random.Next(3)]);
        byte[] bytes = Encoding.UTF8.GetBytes(text.Append(' ', 16).ToString());
        char[] digits = new char[2 * bytes.Length];
        return Harness.Run("Text", args, 1000, times =>
        {
            long sum = 0;
            for (int i = 0; i < times; i++)
            {
                ToHexadecimal(bytes, MemoryMarshal.Cast<char, ushort>(digits.AsSpan()));
                sum = Checksum.Mix(sum, CountCharacters(bytes) + digits[i % digits.Length]);
            }
            return sum;
        });
    }

    /// <returns>-1 unless each leading byte has as many following bytes as it says.</returns>
    private static int CountCharacters(ReadOnlySpan<byte> text)
    {
        ref byte start = ref MemoryMarshal.GetReference(text);
        Vector128<byte> errors = Vector128<byte>.Zero;
        int count = 0;
        for (nuint at = 3; at + 16 <= (nuint)text.Length; at += 16)
        {
            Vector128<byte> block = Vector128.LoadUnsafe(ref start, at);
            Vector128<byte> follows = Vector128.LessThan(block.AsSByte(), Vector128.Create((sbyte)-64)).AsByte();
            Vector128<byte> must = Vector128.GreaterThanOrEqual(Vector128.LoadUnsafe(ref start, at - 1), Vector128.Create((byte)0xC0))
                | Vector128.GreaterThanOrEqual(Vector128.LoadUnsafe(ref start, at - 2), Vector128.Create((byte)0xE0))
                | Vector128.GreaterThanOrEqual(Vector128.LoadUnsafe(ref start, at - 3), Vector128.Create((byte)0xF0));
            errors |= follows ^ must | Vector128.GreaterThan(block, Vector128.Create((byte)0xF4));
            count += 16 - BitOperations.PopCount(follows.ExtractMostSignificantBits());
        }
        return errors == Vector128<byte>.Zero ? count : -1;
    }

    private static void ToHexadecimal(ReadOnlySpan<byte> bytes, Span<ushort> digits)
    {
        Vector128<byte> alphabet = Vector128.Create("0123456789ABCDEF"u8);
        ref byte from = ref MemoryMarshal.GetReference(bytes);
        ref ushort to = ref MemoryMarshal.GetReference(digits);
        for (nuint at = 0; at + 16 <= (nuint)bytes.Length; at += 8)
        {
            Vector128<ushort> wide = Vector128.WidenLower(Vector128.LoadUnsafe(ref from, at));
            Vector128<byte> nibbles = (wide >> 4 | wide << 8).AsByte() & Vector128.Create((byte)15);
            Vector128<byte> letters = Vector128.Shuffle(alphabet, nibbles);
            Vector128.WidenLower(letters).StoreUnsafe(ref to, 2 * at);
            Vector128.WidenUpper(letters).StoreUnsafe(ref to, 2 * at + 8);
        }
    }
}
