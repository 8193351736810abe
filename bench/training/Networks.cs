// target: net10.0
// package: QuikGraph 2.5.0
using System.Collections.Generic;
using System.Linq;
using QuikGraph;
using QuikGraph.Algorithms;

/// <summary>Searches a graph with generic algorithms: dictionaries, delegates, events and interfaces.</summary>
internal static class Networks
{
    private static int Main(string[] args) => Harness.Run("Networks", args, 6000, Search);

    private static long Search(int count)
    {
        var rng = new Rng(2);
        var graph = new BidirectionalGraph<int, Edge<int>>();
        for (int i = 0; i < 4 * count; i++)
            graph.AddVerticesAndEdge(new Edge<int>(i / 4, i % 4 == 0 ? (i / 4 + 1) % count : rng.Next(count)));
        graph.ShortestPathsDijkstra(Cost, 0)(count - 1, out IEnumerable<Edge<int>> path);
        long sum = path.Count() + graph.StronglyConnectedComponents(new Dictionary<int, int>());
        return Checksum.Mix(sum, graph.Edges.ToUndirectedGraph<int, Edge<int>>().MinimumSpanningTreeKruskal(Cost).Count());
    }

    private static double Cost(Edge<int> edge) => (edge.Source ^ edge.Target) % 17 + 1;
}
