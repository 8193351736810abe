// target: net10.0
// package: RBush.Signed 4.0.0
using RBush;

/// <summary>Puts units in an R-tree, and finds those near each.</summary>
internal static class Neighbours
{
    private static int Main(string[] args) => Harness.Run("Neighbours", args, 4000, Find);

    private static long Find(int count)
    {
        var rng = new Rng(17);
        var tree = new RBush<Unit>();
        for (int i = 0; i < count; i++)
            tree.Insert(new Unit(rng.Next(2000), rng.Next(2000)));
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            double x = rng.Next(2000), y = rng.Next(2000);
            sum = Checksum.Mix(sum, tree.Search(new Envelope(x, y, x + 90, y + 90)).Count);
        }
        return sum;
    }

    private sealed class Unit(double x, double y) : ISpatialData
    {
        private readonly Envelope bounds = new(x, y, x + 4, y + 4);

        public ref readonly Envelope Envelope => ref bounds;
    }
}
