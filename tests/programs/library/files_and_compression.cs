// Files, directories, mapped views and archives, in a folder of the program's own.
using System;
using System.Formats.Tar;
using System.IO;
using System.IO.Compression;
using System.IO.MemoryMappedFiles;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

static class Program
{
    static void Expect(string what, Action action)
    {
        try { action(); Console.WriteLine($"{what}: no exception"); }
        catch (Exception exception) { Console.WriteLine($"{what}: {exception.GetType().Name}"); }
    }

    static async Task Files(string root)
    {
        string folder = Directory.CreateDirectory(Path.Combine(root, "säve games", "スロット")).FullName;
        string notes = Path.Combine(folder, "notes.txt"), level = Path.Combine(folder, "level.bin");
        await File.WriteAllLinesAsync(notes, ["first", "zweite Zeile ✓"]);
        File.AppendAllText(notes, "third");
        Console.WriteLine(string.Join("|", await File.ReadAllLinesAsync(notes)));

        using (var writer = new BinaryWriter(File.Create(level)))
        {
            writer.Write(42); writer.Write(1.5); writer.Write("name"); writer.Write(12.34m);
            Expect("locked", () => File.Open(level, FileMode.Open, FileAccess.Write, FileShare.None));
        }
        using (var mapped = MemoryMappedFile.CreateFromFile(level))
        using (var view = mapped.CreateViewAccessor()) view.Write(0, view.ReadInt32(0) + 1);
        using (var reader = new BinaryReader(File.OpenRead(level)))
            Console.WriteLine(FormattableString.Invariant($"{reader.ReadInt32()} {reader.ReadDouble()} {reader.ReadString()} {reader.ReadDecimal()}"));

        File.Copy(notes, notes + ".copy");
        File.Move(notes + ".copy", Path.Combine(root, "moved.txt"));
        File.SetLastWriteTimeUtc(notes, new DateTime(2020, 2, 29, 1, 2, 3, DateTimeKind.Utc));
        Console.WriteLine($"{File.GetLastWriteTimeUtc(notes):O} {new FileInfo(notes).Length}");
        Console.WriteLine(string.Join(", ", Directory.EnumerateFiles(root, "*.txt", SearchOption.AllDirectories)
            .Select(path => Path.GetRelativePath(root, path)).Order(StringComparer.Ordinal)));
        Expect("missing file", () => File.ReadAllText(notes + "x"));
        Expect("missing folder", () => File.ReadAllText(Path.Combine(notes + "x", "y")));
        Expect("folder not empty", () => Directory.Delete(folder));
    }

    static void RoundTrip(Func<Stream, CompressionMode, Stream> open)
    {
        byte[] original = Encoding.UTF8.GetBytes(string.Join(" ", Enumerable.Range(0, 3000).Select(i => i * i % 97)));
        MemoryStream packed = new(), unpacked = new();
        using (Stream output = open(packed, CompressionMode.Compress)) output.Write(original);
        using Stream input = open(new MemoryStream(packed.ToArray()), CompressionMode.Decompress);
        input.CopyTo(unpacked);
        Console.WriteLine($"{input.GetType().Name}: {packed.ToArray().Length} {unpacked.ToArray().SequenceEqual(original)}");
    }

    static void Archives(string root)
    {
        string source = Path.Combine(root, "säve games"), zip = Path.Combine(root, "all.zip"), tar = Path.Combine(root, "all.tar");
        ZipFile.CreateFromDirectory(source, zip);
        using (ZipArchive archive = ZipFile.OpenRead(zip))
            foreach (ZipArchiveEntry entry in archive.Entries.OrderBy(entry => entry.FullName, StringComparer.Ordinal))
                Console.WriteLine($"{entry.FullName} {entry.Length} {entry.Crc32:X8}");
        TarFile.CreateFromDirectory(source, tar, includeBaseDirectory: false);
        string target = Directory.CreateDirectory(Path.Combine(root, "out")).FullName;
        TarFile.ExtractToDirectory(tar, target, overwriteFiles: false);
        Console.WriteLine(File.ReadLines(Path.Combine(target, "スロット", "notes.txt")).Last());
        Expect("not gzip", () => new GZipStream(new MemoryStream(new byte[40]), CompressionMode.Decompress).ReadByte());
    }

    static async Task Main()
    {
        DirectoryInfo root = Directory.CreateTempSubdirectory("graft-");
        try
        {
            await Files(root.FullName);
            RoundTrip((stream, mode) => new GZipStream(stream, mode));
            RoundTrip((stream, mode) => new ZLibStream(stream, mode));
            RoundTrip((stream, mode) => new BrotliStream(stream, mode));
            Archives(root.FullName);
        }
        finally { root.Delete(recursive: true); }
    }
}
