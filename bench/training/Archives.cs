// target: net10.0
// package: SharpZipLib 1.4.2
using System.IO;
using System.Text;
using ICSharpCode.SharpZipLib.BZip2;
using ICSharpCode.SharpZipLib.GZip;

/// <summary>Compresses a log and expands it again: streams over byte arrays, with their state in fields.</summary>
internal static class Archives
{
    private static int Main(string[] args) => Harness.Run("Archives", args, 6000, Pack);

    private static long Pack(int lines)
    {
        var rng = new Rng(3);
        var log = new StringBuilder();
        for (int i = 0; i < lines; i++)
            log.Append("unit ").Append(rng.Next(300)).Append(i % 3 == 0 ? " hit " : " healed ").Append(rng.Next(90)).Append('\n');
        byte[] bytes = Encoding.ASCII.GetBytes(log.ToString());

        using MemoryStream gzip = new(), bzip = new(), expanded = new();
        GZip.Compress(new MemoryStream(bytes), gzip, false);
        BZip2.Compress(new MemoryStream(bytes), bzip, false, 1);
        GZip.Decompress(new MemoryStream(gzip.ToArray()), expanded, false);
        BZip2.Decompress(new MemoryStream(bzip.ToArray()), expanded, false);
        return Checksum.Mix(gzip.Length + bzip.Length, expanded.Length);
    }
}
