using System;
using System.Collections.Generic;

/// <summary>Shortest paths over a graph of objects, with a generic heap, and a union-find.</summary>
internal static class Routes
{
    private static int Main(string[] args) => Harness.Run("Routes", args, 60, Run);

    private sealed class Town
    {
        public readonly List<Road> Roads = new List<Road>();
        public float Distance;
        public bool Settled;
        public int Id;
    }

    private struct Road : IComparable<Road>
    {
        public Town To;
        public float Length;

        public int CompareTo(Road other) => Length.CompareTo(other.Length);
    }

    private sealed class Heap<T> where T : IComparable<T>
    {
        private readonly List<T> items = new List<T>();

        public int Count => items.Count;

        public void Push(T item)
        {
            items.Add(item);
            for (int at = items.Count - 1; at > 0 && items[at].CompareTo(items[(at - 1) / 2]) < 0; at = (at - 1) / 2)
                Swap(at, (at - 1) / 2);
        }

        public T Pop()
        {
            T top = items[0];
            items[0] = items[items.Count - 1];
            items.RemoveAt(items.Count - 1);
            for (int at = 0, child; (child = 2 * at + 1) < items.Count; at = child)
            {
                if (child + 1 < items.Count && items[child + 1].CompareTo(items[child]) < 0)
                    child++;
                if (items[at].CompareTo(items[child]) <= 0)
                    break;
                Swap(at, child);
            }
            return top;
        }

        private void Swap(int a, int b) => (items[a], items[b]) = (items[b], items[a]);
    }

    private static int Find(int[] parents, int at)
    {
        while (parents[at] != at)
            at = parents[at] = parents[parents[at]];
        return at;
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(3);
        var towns = new Town[1000];
        for (int i = 0; i < towns.Length; i++)
            towns[i] = new Town { Id = i };
        foreach (Town town in towns)
            for (int i = 0; i < 6; i++)
                town.Roads.Add(new Road { To = towns[rng.Next(towns.Length)], Length = 1 + rng.Next(64) });
        long sum = 0;
        var parents = new int[towns.Length];
        for (int round = 0; round < rounds; round++)
        {
            foreach (Town town in towns)
                (town.Distance, town.Settled, parents[town.Id]) = (1e6f, false, town.Id);
            var heap = new Heap<Road>();
            heap.Push(new Road { To = towns[round % towns.Length] });
            while (heap.Count > 0)
            {
                Road best = heap.Pop();
                if (best.To.Settled)
                    continue;
                best.To.Settled = true;
                sum = Checksum.Mix(sum, (long)best.Length);
                foreach (Road road in best.To.Roads)
                {
                    parents[Find(parents, best.To.Id)] = Find(parents, road.To.Id);
                    if (best.Length + road.Length < road.To.Distance)
                        heap.Push(new Road { To = road.To, Length = road.To.Distance = best.Length + road.Length });
                }
            }
        }
        return sum;
    }
}
