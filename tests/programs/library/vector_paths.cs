// The class library's own vector code, which runs with IsHardwareAccelerated true and every instruction set
// unsupported, as it does on no processor of .NET's; and the C that takes the place of some. Each line is a hash
// of results for all lengths up to several vectors.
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
            text[Next(length)] = "\u007f\u0080\u00e9\u00ff\u0141\u8061"[Next(6)];
        return new string(text);
    }

    private static byte[] Bytes() => Text().Select(character => (byte)character).ToArray();

    // All but one or two characters are the same.
    private static string Sparse(char filler, string rare)
    {
        char[] text = new string(filler, length).ToCharArray();
        for (int i = 0; length > 0 && i < 2; i++)
            text[Next(length)] = rare[Next(rare.Length)];
        return new string(text);
    }

    private static string Damaged(string text)
    {
        if (text.Length == 0 || Next(2) == 0)
            return text;
        int at = Next(2) == 0 ? Next(text.Length) : Math.Max(0, text.Length - 1 - Next(4));
        return text.Remove(at, 1).Insert(at, "=/+:@Gg[`{ B\u00c1\u0141"[Next(14)].ToString());
    }

    private static object Outcome(Func<object> compute)
    {
        try
        {
            return compute();
        }
        catch (FormatException)
        {
            return "malformed";
        }
    }

    private static byte[] Noise() => Numbers<byte>();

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
            foreach (char character in string.Concat(Enumerable.Range(0, 4).Select(_ => Show(compute()))) + state)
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

    private static void Searches()
    {
        const string Rare = "\0<z\u007f\u0080\u00ff\u013c\uffff";
        foreach (string members in new[] { "\0\t\n\r \u0001\u0003", "<>&'\"xz\u007f", "<>&'\"x\u00ff\u013c", "<>&'\"\u0080\uffff" })
        {
            SearchValues<char> set = SearchValues.Create(members);
            SearchValues<byte> bytes = SearchValues.Create(Encoding.Latin1.GetBytes(members));
            char member = members[^1], other = members[0] == '<' ? '\u00e9' : 'q';
            Check(() => (Sparse(other, Rare).AsSpan().IndexOfAny(set), Sparse(other, Rare).AsSpan().LastIndexOfAny(set)));
            Check(() => (Sparse(member, Rare).AsSpan().IndexOfAnyExcept(set), Sparse(member, Rare).AsSpan().LastIndexOfAnyExcept(set)));
            Check(() => (Sparse(other, Rare).AsSpan().IndexOfAny(members), Sparse(member, Rare).AsSpan().LastIndexOfAnyExcept(members)));
            Check(() => Encoding.Latin1.GetBytes(Sparse(other, Rare)).AsSpan().LastIndexOfAny(bytes));
            Check(() => Encoding.Latin1.GetBytes(Sparse(members[^2], Rare)).AsSpan().IndexOfAnyExcept(bytes));
        }
        Check(() => (Sparse('a', "bc").IndexOf('b'), Sparse('a', "bc").LastIndexOf('b'), Sparse('a', "bc").AsSpan().LastIndexOfAnyExcept('a', 'b')));
        Check(() => (Sparse('a', "bc").IndexOf("aab", StringComparison.Ordinal), Bytes().AsSpan().IndexOf("aB"u8)));
        Check(() => Sparse('a', "bc{\u0142").IndexOf("AaB", StringComparison.OrdinalIgnoreCase));
        Check(() => Math.Sign(string.Compare(Sparse('a', "A{\u00e9"), Sparse('A', "a[\u00c9"), StringComparison.OrdinalIgnoreCase)));
        Check(() => (Text().AsSpan().Count('a'), new byte[length * 70].AsSpan().Count((byte)0)));
        Check(() => Filled<char>(length, to => { Text().CopyTo(to); Array.Reverse(to); return 0; }));
        Check(() => Filled<byte>(length, to => { Noise().CopyTo(to, 0); Array.Reverse(to); return 0; }));
        Check(() => Filled<long>(length, to => { Numbers<long>().CopyTo(to, 0); Array.Reverse(to); return 0; }));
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
        Check(() => Convert.ToBase64String(Noise(), (Base64FormattingOptions)Next(2)));
        Check(() => Outcome(() => Convert.FromBase64String(Damaged(Convert.ToBase64String(Noise())))));
        Check(() => Filled<byte>((length + 2) / 3 * 4 - Math.Min(length, Next(3) / 2), to =>
            (Base64.EncodeToUtf8(Noise(), to, out int read, out int written, Next(3) > 0), read, written)));
        Check(() =>
        {
            byte[] text = Encoding.Latin1.GetBytes(Damaged(Convert.ToBase64String(Noise()))), to = new byte[length + Next(3)];
            OperationStatus status = Base64.DecodeFromUtf8(text, to, out int read, out int written, Next(3) > 0);
            return (status, read, Show(to[..written]));
        });
        Check(() => Filled<char>(200, to => Convert.TryToBase64Chars(Bytes(), to, out _)));
        Check(() => Base64Url.DecodeFromChars(Base64Url.EncodeToString(Bytes())));
        Check(() => Convert.ToHexString(Noise()) + Convert.ToHexStringLower(Noise()));
        Check(() => Outcome(() => Convert.FromHexString(Damaged(Convert.ToHexStringLower(Noise())))));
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
        Searches();
        Encodings();
        Arithmetic();
    }
}
