// The class library's methods whose common cases Graft runs in C, on both sides of what counts as common.
using System;
using System.Buffers;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Text;

static class Program
{
    static uint state = 1, digest;

    static int Next(int limit) => (int)((state = state * 1664525 + 1013904223) >> 8) % limit;

    static string Text(string alphabet, int longest) =>
        string.Concat(Enumerable.Range(0, Next(longest + 1)).Select(_ => alphabet[Next(alphabet.Length)]));

    static string Spoil(string text, string alphabet) => text.Length == 0 || Next(2) == 0
        ? text
        : text.Remove(Next(text.Length), Next(2)).Insert(Next(text.Length), Text(alphabet, 1));

    static void Note(params object[] values)
    {
        foreach (char c in string.Join("|", values))
            digest = digest * 31 + c;
    }

    static string Outcome(Func<object> action)
    {
        try
        {
            return action().ToString()!;
        }
        catch (Exception failure)
        {
            return failure.GetType().Name;
        }
    }

    static void Repeat(string name, int rounds, Action round)
    {
        for (int i = 0; i < rounds; i++)
            round();
        Console.WriteLine($"{name}: {digest:X8}");
        digest = 0;
    }

    static void IgnoreCase()
    {
        const StringComparison Ignoring = StringComparison.OrdinalIgnoreCase;
        string alphabet = Next(4) == 0 ? "aAkKiIsSéÉ\u212A\u0131\u017F" : "aAzZ@`[{_\u007F\0 ";
        string first = Text(alphabet, 13), part = Text(alphabet, 2);
        string second = Spoil(string.Concat(first.Select(c => Next(2) == 0 ? char.ToUpperInvariant(c) : c)), alphabet);
        Note(first.Equals(second, Ignoring), string.Compare(first, second, Ignoring), first.IndexOf(part, Ignoring));
        Note(first.StartsWith(part, Ignoring), first.ToUpper(CultureInfo.InvariantCulture), first.ToLower(CultureInfo.InvariantCulture));
        var set = new HashSet<string>(StringComparer.OrdinalIgnoreCase) { first };
        Note(set.Contains(second), set.GetAlternateLookup<ReadOnlySpan<char>>().Contains(second));
    }

    static void Split()
    {
        string text = Text("ab,, ", 9);
        foreach (string[] parts in new[] { text.Split(','), text.Split(',', (StringSplitOptions)Next(4)), text.Split(',', Next(4)) })
            Note(parts.GetType(), string.Join("/", parts.Select(p => $"{p}{ReferenceEquals(p, "")}{ReferenceEquals(p, text)}")));
    }

    static void BinaryText()
    {
        byte[] bytes = Enumerable.Range(0, Next(14)).Select(_ => (byte)Next(256)).ToArray();
        string hex = Spoil(Next(2) == 0 ? Convert.ToHexString(bytes) : Convert.ToHexStringLower(bytes), "/:@G`g\u0130");
        string base64 = Spoil(Convert.ToBase64String(bytes), "= \n@[`{:,A\u0141");
        Note(hex, Outcome(() => string.Join(",", Convert.FromHexString(hex))));
        Note(Outcome(() => string.Join(",", Convert.FromBase64String(base64))));
        byte[] room = new byte[Next(16)];
        Note(Convert.TryFromBase64String(base64, room, out int written), string.Join(",", room[..written]));
    }

    static void Base64InPlace()
    {
        byte[] bytes = Enumerable.Range(0, Next(40)).Select(_ => (byte)Next(256)).ToArray();
        byte[] text = Encoding.Latin1.GetBytes(Spoil(Convert.ToBase64String(bytes), "= \n@[`{:,AB\u00C1"));
        Note(System.Buffers.Text.Base64.DecodeFromUtf8InPlace(text, out int written), string.Join(",", text[..written]));
    }

    // The alphabets have letters that agree in their low bits, and others that differ only as cases do.
    static void StringSets()
    {
        string alphabet = new[] { "abqr", "aAbBqQzZ", "aA@`[{1\0", "abcdefghijklmnop", "ab\u0161\u4E61" }[Next(5)];
        int shortest = 1 + Next(4);
        string[] words = Enumerable.Range(0, Next(8) == 0 ? 50 : 2 + Next(10))
            .Select(_ => Text(alphabet, 5).PadRight(shortest, alphabet[Next(alphabet.Length)])).ToArray();
        var set = SearchValues.Create(words, Next(2) == 0 ? StringComparison.Ordinal : StringComparison.OrdinalIgnoreCase);
        for (int i = 0; i < 8; i++)
        {
            string word = words[Next(words.Length)], noise = alphabet + " -!QR\u0141\u0121";
            string text = Text(" -", 40) + Text(noise, 12) + (Next(2) == 0 ? word.ToUpperInvariant() : Spoil(word, noise)) + Text(noise, 2);
            Note(text.AsSpan().IndexOfAny(set), text.AsSpan(0, Next(text.Length + 1)).IndexOfAny(set));
        }
        var repeating = SearchValues.Create([new string('a', 40) + "b", "zzz"], StringComparison.Ordinal);
        Note((new string('a', Next(200)) + Text("bz", 4)).AsSpan().IndexOfAny(repeating));
    }

    static void Format()
    {
        uint integer = (uint)BigInteger.Pow(10, Next(10)) * (uint)(1 + Next(4)) - (uint)Next(2);
        Span<char> room = stackalloc char[Next(12)];
        Note(integer.ToString(), $"{(int)integer}", integer.TryFormat(room, out int written), room[..written].ToString());
        double real = Next(2) == 0 ? Math.ScaleB(Next(4000), Next(40) - 24) : (Next(2000001) - 1e6) * Math.Pow(10, Next(30) - 18);
        string format = "FFNP"[Next(4)] + (Next(4) == 0 ? Next(24) : Next(4)).ToString();
        Note(real.ToString(format, CultureInfo.InvariantCulture), ((float)real).ToString(format, CultureInfo.InvariantCulture));
    }

    static readonly NumberFormatInfo[] Formats =
    {
        NumberFormatInfo.InvariantInfo, NumberFormatInfo.InvariantInfo, new() { NegativeSign = "~" },
        new() { NumberDecimalSeparator = ",", NumberGroupSeparator = "." }, new() { CurrencyDecimalSeparator = ":" },
    };

    static readonly NumberStyles[] Styles =
    {
        NumberStyles.Integer, NumberStyles.Float, NumberStyles.Float | NumberStyles.AllowThousands,
        NumberStyles.None, NumberStyles.Any,
    };

    static void Parse()
    {
        string text = Text("-", 1) + Text("00123456789", Next(2) == 0 ? 4 : 12) + Text(".", 1) + Text("0123456789", Next(13));
        text = Next(3) == 0 ? Spoil(text, "-+., e\0") : text;
        var (format, styles) = (Formats[Next(Formats.Length)], Styles[Next(Styles.Length)]);
        Note(int.TryParse(text, styles, format, out int integer), integer);
        Note(float.TryParse(text, styles, format, out float single), BitConverter.SingleToInt32Bits(single));
        Note(double.TryParse(text, styles, format, out double real), BitConverter.DoubleToInt64Bits(real));
    }

    static void Sort<T>(params T[] special) where T : INumber<T>
    {
        int count = Next(Next(4) == 0 ? 400 : 40), range = 1 << Next(12), shape = Next(4);
        T[] items = Enumerable.Range(0, count)
            .Select(i => T.CreateTruncating(shape == 0 ? Math.Min(i, count - i) : Next(range) - range / 2))
            .Select(item => shape == 1 && Next(9) == 0 ? special[Next(special.Length)] : item).ToArray();
        Array.Sort(items);
        foreach (T item in items)
            digest = digest * 31 + (uint)item.GetHashCode() + (T.IsNegative(item) ? 1u : 0);
    }

    static T[] Numbers<T>(params T[] special) where T : INumber<T>
    {
        int range = 1 << Next(20), rarity = 1 + Next(200);
        return Enumerable.Range(0, Next(Next(3) == 0 ? 300 : 5))
            .Select(_ => Next(rarity) == 0 ? special[Next(special.Length)] : T.CreateTruncating((Next(range) - range / 2) / 3.0)).ToArray();
    }

    static IEnumerable<T> Source<T>(T[] items)
    {
        var list = new List<T>(items);
        list.RemoveRange(items.Length / 2, items.Length - items.Length / 2);
        return Next(4) switch { 0 => list, 1 => new Queue<T>(items), _ => items };
    }

    static void Extremes<T>(params T[] special) where T : INumber<T>
    {
        IEnumerable<T> items = Source(Numbers(special));
        Note(Outcome(() => items.Min()!), Outcome(() => items.Max()!));
    }

    static void Aggregate()
    {
        Extremes<byte>(0, 255);
        Extremes(short.MinValue, short.MaxValue);
        Extremes<ushort>(0, ushort.MaxValue);
        Extremes(int.MinValue, int.MaxValue);
        Extremes(0u, uint.MaxValue);
        Extremes(long.MinValue, long.MaxValue);
        Extremes(0ul, ulong.MaxValue);
        var singles = Source(Numbers(-0f, 0f, 1e30f, float.NaN));
        var doubles = Source(Numbers(-0.0, 0.0, 1e300, double.NaN));
        Note(Outcome(() => (singles.Min(), singles.Max(), singles.Sum(), singles.Average())));
        Note(Outcome(() => (doubles.Min(), doubles.Max(), doubles.Sum(), doubles.Average())));
        Note(doubles.Cast<double?>().ToArray().Min()!, singles.Cast<float?>().ToList().Max()!);
        // All of one sign, or whether a sum overflows would depend on the width of .NET's vectors.
        Note(Outcome(() => Source(Array.ConvertAll(Numbers(int.MaxValue / 3), Math.Abs)).Sum()));
        Note(Outcome(() => Source(Array.ConvertAll(Numbers(long.MaxValue / 3), x => -Math.Abs(x))).Sum()));
        Note(Outcome(() => ((int[])(object)Numbers(uint.MaxValue)).Max()));
    }

    static void ByteSets()
    {
        byte[] Bytes(int count) => Enumerable.Range(0, count).Select(_ => (byte)(Next(16) * 17)).ToArray();
        var set = SearchValues.Create(Bytes(6 + Next(30)));
        ReadOnlySpan<byte> text = Bytes(Next(9));
        Note(text.IndexOfAny(set), text.IndexOfAnyExcept(set), text.LastIndexOfAny(set), text.LastIndexOfAnyExcept(set));
        Note(text.ContainsAny(set), text.ContainsAnyExcept(set));
    }

    static void Bits()
    {
        BitArray Make(int length) => new(Enumerable.Range(0, length).Select(_ => Next(2) == 0).ToArray());
        BitArray first = Make(Next(140)), second = Make(first.Length + Next(9) / 8);
        IEnumerator stale = first.GetEnumerator();
        Func<BitArray>[] changes = { () => first.And(second), () => first.Or(second), () => first.Xor(second), first.Not };
        Note(Outcome(() => changes[Next(4)]() == first), Outcome(() => stale.MoveNext()), first.HasAllSet());
        first.Length += 9;
        Note(string.Concat(first.Cast<bool>()));
    }

    static unsafe Span<T> Nowhere<T>() where T : unmanaged => new(null, 40);

    static void SpansOverNull()
    {
        char[] text = new char[40];
        var uses = new Action[]
        {
            () => Nowhere<char>().CopyTo(text), () => text.CopyTo(Nowhere<char>()), () => Nowhere<int>().Clear(),
            () => Nowhere<int>().Fill(1), () => Nowhere<byte>().Fill(1), () => Nowhere<int>().Reverse(),
            () => Nowhere<char>().IndexOf('a'), () => Nowhere<long>().LastIndexOf(1), () => Nowhere<byte>().Count((byte)1),
            () => Nowhere<char>().IndexOf("ab"), () => text.AsSpan().LastIndexOf(Nowhere<char>()),
            () => Nowhere<char>().IndexOfAny("abcdefg"), () => Nowhere<char>().Replace('a', 'b'),
            () => Nowhere<char>().SequenceEqual(text), () => Nowhere<char>().SequenceCompareTo(text),
            () => Nowhere<byte>().CommonPrefixLength(new byte[40]), () => string.GetHashCode(Nowhere<char>()),
            () => Encoding.UTF8.GetString(Nowhere<byte>()), () => Encoding.UTF8.GetBytes(text, Nowhere<byte>()),
            () => Encoding.Latin1.GetString(Nowhere<byte>()), () => Convert.ToBase64String(Nowhere<byte>()),
            () => 1234.TryFormat(Nowhere<char>(), out _), () => Ascii.ToUpper(text, Nowhere<char>(), out _),
        };
        foreach (Action use in uses)
            Console.WriteLine(Outcome(() => { use(); return "no exception"; }));
    }

    static void Main()
    {
        Repeat("ignoring case", 2000, IgnoreCase);
        Repeat("splitting", 500, Split);
        Repeat("hexadecimal and Base64", 1000, BinaryText);
        Repeat("Base64 in place", 500, Base64InPlace);
        Repeat("sets of strings", 300, StringSets);
        Repeat("sums and extremes", 200, Aggregate);
        Repeat("sets of bytes", 300, ByteSets);
        Repeat("bits", 200, Bits);
        Repeat("formatting", 4000, Format);
        Repeat("parsing", 4000, Parse);
        Repeat("sorting", 100, () =>
        {
            Sort(int.MinValue, int.MaxValue);
            Sort(uint.MaxValue);
            Sort(long.MinValue, long.MaxValue);
            Sort(ulong.MaxValue);
            Sort(float.NaN, -0f, 0f, float.NegativeInfinity);
            Sort(double.NaN, double.PositiveInfinity);
        });
        SpansOverNull();
    }
}
