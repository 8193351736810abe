// target: net10.0
// package: DiffPlex 1.9.0
using System.Text;
using DiffPlex.DiffBuilder;
using DiffPlex.DiffBuilder.Model;

/// <summary>Compares two revisions of a level, by lines and then by words.</summary>
internal static class Revisions
{
    private static int Main(string[] args) => Harness.Run("Revisions", args, 3000, Compare);

    private static long Compare(int lines)
    {
        var rng = new Rng(15);
        StringBuilder before = new(), after = new();
        for (int i = 0; i < lines; i++)
        {
            int x = rng.Next(50);
            before.Append($"place tree at {x} {i % 40} facing north\n");
            after.Append($"place tree at {(rng.Next(4) == 0 ? rng.Next(50) : x)} {i % 40} facing north\n");
        }
        SideBySideDiffModel model = SideBySideDiffBuilder.Diff(before.ToString(), after.ToString());
        long sum = 0;
        foreach (DiffPiece line in model.NewText.Lines)
            sum = Checksum.Mix(sum, (int)line.Type + line.SubPieces.Count);
        return sum;
    }
}
