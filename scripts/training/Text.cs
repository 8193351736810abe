// Text and bytes in bulk: spans, encodings, UTF-8 formatting, streams and buffers.
using System;
using System.Buffers;
using System.Buffers.Text;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Text;
using static Sample;

static class Text
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
    // Each size of set up to five has a class of its own, as do a range and a larger set.
    static readonly SearchValues<char>[] Separators =
        [.. from set in new[] { ",", ",;", ",;\t", ",;\t\n", ",;\t\n|", "0123456789", ",;\t\n|:=" } select SearchValues.Create(set)];

    // The search that is chosen depends on how many words there are, on their letters, and on how common those are.
    static readonly SearchValues<string>[] Keywords =
    [
        .. from words in new[] { "dragor", "dra gor|x9", "zorq|quax|jex", "ten|anbel|isha|orcor", "ten-1|an.bel|is ha", "\u00fcber|mul" }
           from comparison in new[] { StringComparison.Ordinal, StringComparison.OrdinalIgnoreCase }
           select SearchValues.Create(words.Split('|'), comparison),
    ];

    static readonly string[] Rows = Many(40, i => string.Create(
        Invariant, $"{i * 977},{Sentence(3)}{(i % 8 == 0 ? " \u00fcber \u4e16\u754c" : "")}, {Dice.NextDouble() * 100:F3},2024-05-{10 + i % 9}"));

    static void Main(string[] args) => Repeat(args, Fields, Encodings, Utf8Numbers, Lines, Records, Sequences);

    static void Fields()
    {
        var builder = new StringBuilder();
        Span<char> room = stackalloc char[64];
        foreach (string row in Rows)
        {
            string[] fields = row.Split(',');
            int number = int.Parse(fields[0], Invariant);
            double real = double.Parse(fields[2], Invariant);
            DateTime day = DateTime.ParseExact(fields[3], "yyyy-MM-dd", Invariant);
            foreach (Range range in row.AsSpan().Split(','))
                builder.Append(row.AsSpan(range).Trim()).Append('|');
            builder.Append(number).Append(Invariant, $" {real} {(float)real:F1} {day:yyyy-MM-dd HH:mm:ss}").AppendLine();
            foreach (SearchValues<char> set in Separators)
                Use(row.AsSpan().IndexOfAny(set), row.AsSpan().IndexOfAnyExcept(set), row.AsSpan().ContainsAny(set), set.Contains(row[0]));
            Use(row.Contains("or", StringComparison.OrdinalIgnoreCase));
            foreach (SearchValues<string> keywords in Keywords)
                Use(row.AsSpan().IndexOfAny(keywords));
            Use(long.Parse(fields[0].AsSpan(), Invariant), float.Parse(fields[2], Invariant), DateTime.Parse(fields[3], Invariant));
            Use(number.TryFormat(room, out _), real.TryFormat(room, out _), fields[1].Replace("an", "AN").ToLowerInvariant().Trim());
            Use($"{fields[1],-20}{number,8}", string.Format(Invariant, "{0}: {1}", number, fields[1]), string.Join('/', fields));
            Use(Guid.Parse(Guid.Empty.ToString()), TimeSpan.FromSeconds(number).ToString(), Uri.EscapeDataString(fields[1]));
        }
        Use(builder.ToString());
    }

    static void Encodings()
    {
        Span<byte> bytes = stackalloc byte[400], coded = stackalloc byte[600];
        Span<char> characters = stackalloc char[600];
        foreach (string row in Rows)
        {
            int size = Encoding.UTF8.GetBytes(row, bytes);
            Use(Encoding.UTF8.GetByteCount(row), Encoding.UTF8.GetString(bytes[..size]), Encoding.UTF8.GetChars(bytes[..size], characters));
            Use(Encoding.Unicode.GetString(Encoding.Unicode.GetBytes(row)), Convert.FromHexString(Convert.ToHexString(bytes[..size])));
            Use(Convert.FromBase64String(Convert.ToBase64String(bytes[..size])), Base64Url.EncodeToString(bytes[..size]));
            Base64.EncodeToUtf8(bytes[..size], coded, out _, out size);
            Use(Base64.DecodeFromUtf8(coded[..size], bytes, out _, out _), Base64.DecodeFromUtf8InPlace(coded[..size], out _));
            foreach (Rune rune in row.EnumerateRunes())
                size += Rune.IsLetter(rune) ? rune.Utf8SequenceLength : 0;
        }
    }

    static void Utf8Numbers()
    {
        Span<byte> bytes = stackalloc byte[64];
        for (int i = 0; i < 40; i++)
        {
            Utf8Formatter.TryFormat(i * 1237, bytes, out int size);
            Use(Utf8Parser.TryParse(bytes[..size], out int _, out _), int.Parse(bytes[..size], Invariant));
            Utf8Formatter.TryFormat(i * 0.37, bytes, out size);
            Use(Utf8Parser.TryParse(bytes[..size], out double _, out _), System.Text.Unicode.Utf8.TryWrite(bytes, $"row {i}", out _));
        }
    }

    static void Lines()
    {
        using var packed = new MemoryStream();
        using (var writer = new StreamWriter(new BufferedStream(new GZipStream(packed, CompressionLevel.Fastest, leaveOpen: true))))
        {
            foreach (string row in Rows)
            {
                writer.Write(row.Length);
                writer.Write(':');
                writer.WriteLine(row);
            }
            writer.WriteLineAsync(Rows[0]).Wait();
        }
        packed.Position = 0;
        using var plain = new MemoryStream();
        new GZipStream(packed, CompressionMode.Decompress).CopyTo(plain);
        plain.Position = 0;
        var reader = new StreamReader(plain);
        var copy = new StringWriter();
        Use(reader.ReadLineAsync().Result, reader.Peek(), reader.Read());
        while (reader.ReadLine() is { } line)
            copy.WriteLine(line);
        plain.Position = 0;
        for (var lines = new StringReader(reader.ReadToEnd()); lines.ReadLine() is { } line;)
            copy.Write(line);
    }

    static void Records()
    {
        string path = Path.GetTempFileName();
        using (var file = new FileStream(path, FileMode.Open, FileAccess.ReadWrite, FileShare.None, 512, FileOptions.DeleteOnClose))
        {
            foreach (Stream stream in new Stream[] { new MemoryStream(), new MemoryStream(), file })
            {
                var writer = new BinaryWriter(stream);
                foreach (string row in Rows)
                {
                    writer.Write(row);
                    writer.Write(row.Length);
                    writer.Write(1.5f);
                    writer.Write((ushort)2);
                    writer.Write7BitEncodedInt(300);
                    stream.Write("data"u8);
                    stream.WriteByte(1);
                }
                stream.Position = 0;
                byte[] buffer = ArrayPool<byte>.Shared.Rent(4);
                for (var reader = new BinaryReader(stream); stream.Position < stream.Length;)
                {
                    Use(reader.ReadString(), reader.ReadInt32(), reader.ReadSingle(), reader.ReadUInt16(), reader.Read7BitEncodedInt());
                    stream.ReadExactly(buffer, 0, 4);
                    stream.ReadByte();
                }
                ArrayPool<byte>.Shared.Return(buffer);
            }
        }
    }

    static void Sequences()
    {
        var writer = new ArrayBufferWriter<byte>();
        foreach (string row in Rows)
        {
            writer.Advance(Encoding.UTF8.GetBytes(row, writer.GetSpan(400)));
            writer.Write("\n"u8);
        }
        var reader = new SequenceReader<byte>(new ReadOnlySequence<byte>(writer.WrittenMemory));
        while (reader.TryReadLittleEndian(out int _) && reader.TryRead(out _) && reader.TryReadTo(out ReadOnlySequence<byte> rest, (byte)'\n'))
            Use(rest.Slice(1).ToArray(), rest.FirstSpan.Length);
    }
}
