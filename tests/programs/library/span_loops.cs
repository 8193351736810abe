// The searches, comparisons and hashes that Graft runs in C, at every length around a vector's and every place.
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Numerics;

static class Program
{
    static uint state = 1, digest;

    static int Next(int limit) => (int)((state = state * 1664525 + 1013904223) >> 8) % limit;
    static void Note(long value) => digest = digest * 31 + (uint)value;

    static void Report(string name)
    {
        Console.WriteLine($"{name}: {digest:X8}");
        digest = 0;
    }

    static void Search<T>() where T : struct, IBinaryInteger<T>
    {
        // Values around zero wrap, so that a sign that was wrongly extended shows.
        T Pick() => T.CreateTruncating(Next(8) - 4);
        for (int round = 0; round < 280; round++)
        {
            T[] items = new T[round % 70];
            T common = Pick(), a = Pick(), b = Pick(), c = Pick(), d = Pick(), e = Pick();
            Span<T> span = items;
            span.Fill(common);
            for (int i = 0; i < items.Length; i++) if (Next(9) == 0) items[i] = Pick();

            Note(span.IndexOf(a)); Note(span.LastIndexOf(a)); Note(span.Contains(a) ? 1 : 0); Note(span.Count(a));
            Note(span.IndexOfAnyExcept(common)); Note(span.LastIndexOfAnyExcept(common));
            T low = T.Min(a, b), high = T.Max(a, b);
            Note(span.IndexOfAnyInRange(low, high)); Note(span.LastIndexOfAnyInRange(low, high));
            Note(span.IndexOfAnyExceptInRange(low, high)); Note(span.LastIndexOfAnyExceptInRange(low, high));
            T[] values = [a, b, c, d, e];
            for (int count = 0; count <= values.Length; count++)
            {
                ReadOnlySpan<T> some = values.AsSpan(0, count);
                Note(span.IndexOfAny(some)); Note(span.LastIndexOfAny(some));
                Note(span.IndexOfAnyExcept(some)); Note(span.LastIndexOfAnyExcept(some));
            }
            int start = Next(items.Length + 1);
            ReadOnlySpan<T> run = span.Slice(start, Next(Math.Min(5, items.Length - start + 1)));
            Note(span.IndexOf(run)); Note(span.LastIndexOf(run)); Note(span.IndexOf(values)); Note(span.LastIndexOf(values));

            Span<T> other = span[..Next(items.Length + 1)].ToArray();
            other.Replace(a, b);
            Note(span.SequenceCompareTo(other)); Note(span.CommonPrefixLength(other)); Note(span.StartsWith(other) ? 1 : 0);
            other.Reverse();
            span[..start].CopyTo(span[(items.Length - start)..]);
            span[..(start / 2)].Clear();
            foreach (T item in other) Note(long.CreateTruncating(item));
            foreach (T item in span) Note(long.CreateTruncating(item));
        }
        Report(typeof(T).Name);
    }

    static void Strings()
    {
        var table = new Dictionary<string, int>();
        var bySpan = table.GetAlternateLookup<ReadOnlySpan<char>>();
        SearchValues<char>[] sets = [SearchValues.Create("é"), SearchValues.Create("ax"), SearchValues.Create("a\uffffx"), SearchValues.Create("abcd"),
                                     SearchValues.Create("acegik\0"), SearchValues.Create("bdfhjlé")];
        string previous = "";
        for (int round = 0; round < 400; round++)
        {
            char[] letters = new char[Next(round < 200 ? 5 : 30)];
            for (int i = 0; i < letters.Length; i++) letters[i] = "aaaaaab\0é\uffff"[Next(10)];
            string text = new(letters);
            table[text] = round;
            Note(bySpan[letters]); Note(text.GetHashCode() == string.GetHashCode(letters) ? 1 : 0);
            Note(string.CompareOrdinal(text, previous)); Note(text == previous ? 1 : 0); Note(text.Equals(new string(letters)) ? 1 : 0);
            Note(text.IndexOf('b')); Note(text.Replace('a', 'é').IndexOf("éb", StringComparison.Ordinal));
            Note(string.Concat(text, previous, round % 2 == 0 ? null : text).Length);
            ReadOnlySpan<char> span = text;
            foreach (SearchValues<char> set in sets)
            {
                Note(span.IndexOfAny(set)); Note(span.IndexOfAnyExcept(set)); Note(span.LastIndexOfAny(set)); Note(span.LastIndexOfAnyExcept(set));
            }
            foreach (string many in new[] { "acegik\0", "bdfhjlé" })
            {
                Note(span.IndexOfAny(many)); Note(span.IndexOfAnyExcept(many)); Note(span.LastIndexOfAny(many)); Note(span.LastIndexOfAnyExcept(many));
            }
            previous = text;
        }
        Report("strings");

        // The hash that ignores case is still IL, and must agree with the one in C on text that has no lower case.
        int agreeing = 0;
        for (string text = ""; text.Length < 20; text += (char)('A' + text.Length))
            if (text.GetHashCode() == text.GetHashCode(StringComparison.OrdinalIgnoreCase)) agreeing++;
        Console.WriteLine($"agreeing hashes: {agreeing}");

        foreach (string text in new[] { "", "@AZ[`az{", "lower", "UPPER", "Straße É ıİ" })
            Console.WriteLine($"{text.ToUpperInvariant()} {text.ToLowerInvariant()} {ReferenceEquals(text, text.ToLowerInvariant())}");

        string made = string.Concat("inter", "ned".AsSpan()), fresh = new('q', 7);
        Console.WriteLine($"{ReferenceEquals(string.Intern(made), "interned")} {string.IsInterned(fresh) is null} " +
                          $"{ReferenceEquals(string.Intern(fresh), fresh)} {ReferenceEquals("", string.Empty)}");
    }

    static void Main()
    {
        Search<byte>(); Search<sbyte>(); Search<char>(); Search<short>(); Search<ushort>();
        Search<int>(); Search<uint>(); Search<long>(); Search<ulong>();
        Strings();
        var (singles, doubles) = (new float[9], new double[5]);
        singles.AsSpan(1, 7).Fill(-1.5f);
        doubles.AsSpan(1, 3).Fill(0.25);
        Console.WriteLine($"{string.Join(" ", singles)}; {string.Join(" ", doubles)}");
    }
}
