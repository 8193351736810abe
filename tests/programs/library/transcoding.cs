// UTF-8 and its kin, over text that is well-formed, cut short and damaged, into buffers that may be too small.
using System;
using System.Buffers;
using System.Text;
using System.Text.Unicode;

static class Program
{
    static uint state = 7, digest;

    static int Next(int limit) => (int)((state = state * 1664525 + 1013904223) >> 8) % limit;
    static void Note(int value) => digest = digest * 31 + (uint)value;

    static void Note(OperationStatus status, int read, int written)
    {
        Note((int)status); Note(read); Note(written);
    }

    static void Decode(byte[] bytes)
    {
        Note(Utf8.IsValid(bytes) ? 1 : 0); Note(Ascii.IsValid(bytes) ? 1 : 0); Note(Encoding.UTF8.GetCharCount(bytes));
        foreach (char unit in Encoding.UTF8.GetString(bytes) + Encoding.ASCII.GetString(bytes)) Note(unit);
        foreach (char unit in Encoding.Latin1.GetString(bytes) + Convert.ToBase64String(bytes)) Note(unit);
        byte[] lines = [.. bytes, .. bytes, .. bytes];
        int start = Next(lines.Length + 1);
        foreach (char unit in Convert.ToBase64String(lines, start, lines.Length - start, Base64FormattingOptions.InsertLineBreaks)) Note(unit);
        char[] room = new char[Utf8.IsValid(bytes) ? Next(bytes.Length + 2) : bytes.Length];
        Note(Utf8.ToUtf16(bytes, room, out int read, out int written, replaceInvalidSequences: false, isFinalBlock: false), read, written);
    }

    static void Encode(string text)
    {
        Note(Ascii.IsValid(text) ? 1 : 0); Note(Encoding.UTF8.GetByteCount(text)); Note(Encoding.UTF32.GetByteCount(text));
        foreach (byte unit in Encoding.UTF8.GetBytes(text)) Note(unit);
        foreach (byte unit in Encoding.ASCII.GetBytes(text)) Note(unit);
        byte[] room = new byte[Next(text.Length * 3 + 2)];
        Note(Utf8.FromUtf16(text, room, out int read, out int written, replaceInvalidSequences: true, isFinalBlock: true), read, written);
    }

    static void Main()
    {
        string[] pieces = ["a", "plain ASCII text", "\u007f", "\u0080", "\u07ff", "\u0800", "\ud7ff", "\ue000", "\uffff", "\U00010000", "\U0010ffff"];
        byte[] damage = [0x41, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xE0, 0xED, 0xF0, 0xF4, 0xF5, 0xFF];
        for (int round = 1; round <= 600; round++)
        {
            string text = "";
            for (int count = Next(7); count > 0; count--) text += pieces[Next(pieces.Length)];
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            Encode(text);
            Encode(text[Next(text.Length + 1)..] + text[..Next(text.Length + 1)]);
            Decode(bytes);
            Decode(bytes[..Next(bytes.Length + 1)]);
            if (bytes.Length > 0) bytes[Next(bytes.Length)] = damage[Next(damage.Length)];
            Decode(bytes);
            if (round % 100 == 0) Console.WriteLine($"{round}: {digest:X8}");
        }
        try { new UTF8Encoding(false, true).GetString([0x61, 0xE2, 0x82, 0x61]); }
        catch (DecoderFallbackException exception) { Console.WriteLine(exception.Message); }
    }
}
