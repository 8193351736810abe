// The class library's own vector code, which runs with IsHardwareAccelerated true and every instruction set
// unsupported, as it does on no processor of .NET's. Each line is a hash of results for all lengths up to
// several vectors.
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Buffers.Text;
using System.Collections;
using System.Linq;
using System.Net;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Encodings.Web;
using System.Text.Unicode;

internal static class VectorPaths
{
    private const string Letters = "aAbBzZ@[`{, ;0";

    private static uint state;
    private static int length;

    private static int Next(int bound)
    {
        state = state * 1664525 + 1013904223;
        return (int)((state >> 8) % bound);
    }

    // Every other one has a character that is not ASCII.
    private static string Text()
    {
        char[] text = new char[length];
        for (int i = 0; i < length; i++)
            text[i] = Letters[Next(Letters.Length)];
        if (length > 0 && Next(2) == 0)
            text[Next(length)] = "\u0080\u00e9\u0141\u8061"[Next(4)];
        return new string(text);
    }

    private static byte[] Bytes() => Text().Select(character => (byte)character).ToArray();

    private static T[] Numbers<T>() where T : INumber<T> =>
        Enumerable.Range(0, length).Select(_ => T.CreateTruncating(Next(1 << 24) - (1 << 23))).ToArray();

    private static string Show(object? value) => value is IEnumerable items and not string
        ? string.Join(",", items.Cast<object>())
        : $"{value}";

    private static T[] Filled<T>(int size, Func<T[], object> fill)
    {
        T[] items = new T[size];
        state ^= (uint)Show(fill(items)).Sum(character => character);
        return items;
    }

    private static void Check(Func<object?> compute, [CallerArgumentExpression(nameof(compute))] string name = "")
    {
        ulong hash = state = 1;
        for (length = 0; length < 140; length += length < 36 ? 1 : 13)
        {
            foreach (char character in Show(compute()) + Show(compute()) + state)
                hash = (hash ^ character) * 1099511628211;
        }
        Console.WriteLine($"{name.Split('\n')[0].Trim()} {hash:x16}");
    }

    private static void Strings()
    {
        Check(() => Text().Replace('a', '\u0141'));
        Check(() => Text().Split(',', ';'));
        Check(() => Text().Split([',', ';', ' '], StringSplitOptions.RemoveEmptyEntries));
        Check(() => Text() is var text && text.Equals(text.ToUpperInvariant(), StringComparison.OrdinalIgnoreCase));
        Check(() => Text() is var text && text.Equals(text.Replace('@', '`'), StringComparison.OrdinalIgnoreCase));
        Check(() => Text().IndexOf("Ab", StringComparison.OrdinalIgnoreCase));
        Check(() => Text().AsSpan().IndexOfAny(SearchValues.Create(["aB"], StringComparison.Ordinal)));
        Check(() => Text().AsSpan().IndexOfAny(SearchValues.Create(["zb"], StringComparison.OrdinalIgnoreCase)));
        Check(() => Text().AsSpan().IndexOfAny(SearchValues.Create(["a,", "0z"], StringComparison.Ordinal)));
        Check(() => Text().AsSpan().IndexOfAnyExcept(SearchValues.Create(Letters)));
        Check(() => Text().AsSpan().LastIndexOfAny(SearchValues.Create("0123;\u0141xyz")));
        Check(() => Bytes().AsSpan().IndexOfAny(SearchValues.Create("0123;xyz"u8)));
        Check(() => Bytes().AsSpan().LastIndexOfAnyExcept(SearchValues.Create("aAbBzZ@[`{, "u8)));
        Check(() => Text().AsSpan().IndexOfAnyExceptInRange(' ', '{'));
        Check(() => JavaScriptEncoder.Default.Encode(Text()));
    }

    private static void Encodings()
    {
        Check(() => (Ascii.IsValid(Text()), Ascii.IsValid(Bytes()), Utf8.IsValid(Bytes())));
        Check(() => Filled<char>(length, to => Ascii.ToUpper(Text(), to, out _)));
        Check(() => Filled<byte>(length, to => Ascii.ToLower(Bytes(), to, out _)));
        Check(() => Filled<byte>(length, to => Ascii.ToUpper(Text(), to, out _)));
        Check(() => Filled<char>(length, to => Ascii.ToLower(Bytes(), to, out _)));
        Check(() => Text() is var text && Ascii.Equals(Encoding.Latin1.GetBytes(text), text));
        Check(() => Text() is var text && Ascii.EqualsIgnoreCase(Encoding.Latin1.GetBytes(text), text.ToUpperInvariant()));
        Check(() => Text() is var text && Ascii.EqualsIgnoreCase(text, text.Replace('[', '{')));
        Check(() => Encoding.Latin1.GetBytes(Text()));
        Check(() => Encoding.ASCII.GetString(Bytes()));
        Check(() => Convert.ToBase64String(Bytes()));
        Check(() => Filled<char>(200, to => Convert.TryToBase64Chars(Bytes(), to, out _)));
        Check(() => Base64Url.DecodeFromChars(Base64Url.EncodeToString(Bytes())));
        Check(() => Convert.FromHexString(Convert.ToHexString(Bytes())));
    }

    private static void Arithmetic()
    {
        Check(() => Filled<short>(length, to => { BinaryPrimitives.ReverseEndianness(Numbers<short>(), to); return 0; }));
        Check(() => Filled<long>(length, to => { BinaryPrimitives.ReverseEndianness(Numbers<long>(), to); return 0; }));
        Check(() => Filled<Vector2>(length, to => { to.AsSpan().Fill(new Vector2(length, 2)); return 0; }));
        Check(() => Numbers<int>() is var all ? all.AsSpan().CommonPrefixLength(all.Select(n => n % 8000000).ToArray()) : 0);
        Check(() => Numbers<sbyte>().AsSpan().Count((sbyte)3));
        Check(() => new BitArray(Bytes().Select(item => item > 'Z').ToArray()).Not().LeftShift(3));
        Check(() => Enumerable.Range(-7, length).ToArray());
        Check(() => Numbers<int>().Append(1).ToArray().Average());
        Check(() => Numbers<sbyte>().Append((sbyte)1).ToArray() is var all ? (all.Min(), all.Max()) : default);
        Check(() => (-new BigInteger(Bytes()) << 70 | 12345).ToString("x"));
        Check(() => new IPAddress(Enumerable.Range(0, 16).Select(_ => (byte)Next(3)).ToArray()) is var address
            ? $"{address} {Show(address.GetAddressBytes())}" : "");
        Check(() => new Guid(1, 2, 3, 0, 0, 0, 0, 0, 0, 0, (byte)Next(2)) == new Guid(1, 2, 3, new byte[8]));
        Check(() => (Math.CopySign(length, Next(3) - 1), MathF.CopySign(-length, Next(3) - 1)));
    }

    private static void Main()
    {
        Strings();
        Encodings();
        Arithmetic();
    }
}
