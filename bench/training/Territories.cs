// target: net10.0
// package: NetTopologySuite 2.6.0
using System.Linq;
using NetTopologySuite.Geometries;
using NetTopologySuite.Operation.Union;
using NetTopologySuite.Triangulate;

/// <summary>Joins circles into territories and triangulates towns: doubles in graphs of small objects.</summary>
internal static class Territories
{
    private static int Main(string[] args) => Harness.Run("Territories", args, 400, Draw);

    private static long Draw(int count)
    {
        var rng = new Rng(4);
        Point[] towns = [.. Enumerable.Range(0, count).Select(_ => new Point(rng.Next(9000) / 9.0, rng.Next(9000) / 9.0))];
        Geometry land = UnaryUnionOp.Union(towns.Select(town => town.Buffer(20, 4)).ToList());
        var roads = new DelaunayTriangulationBuilder();
        roads.SetSites(new MultiPoint(towns));
        long sum = roads.GetTriangles(GeometryFactory.Default).NumGeometries;
        return Checksum.Mix(sum, land.NumPoints + land.ConvexHull().NumPoints);
    }
}
