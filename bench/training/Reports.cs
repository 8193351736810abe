using System;
using System.Collections.Generic;
using System.Linq;

/// <summary>Queries over records, and iterators over iterators.</summary>
internal static class Reports
{
    private static int Main(string[] args) => Harness.Run("Reports", args, 60, Run);

    private sealed class Sale
    {
        public string Shop { get; set; }
        public int Count { get; set; }
        public double Price { get; set; }
        public int[] Tags { get; set; }
    }

    private static IEnumerable<int> Counting(int limit)
    {
        for (int i = 0; i < limit; i++)
            yield return i;
    }

    private static IEnumerable<(T, T)> Pairs<T>(IEnumerable<T> items)
    {
        T previous = default;
        foreach (T item in items)
        {
            yield return (previous, item);
            previous = item;
        }
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(14);
        string[] shops = ["north", "south", "east", "west", "harbour"];
        List<Sale> sales = Counting(1000)
            .Select(i => new Sale { Shop = shops[rng.Next(5)], Count = rng.Next(20), Price = rng.Next(400) / 4.0, Tags = [i % 7, i % 11] })
            .ToList();
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            int least = round % 10;
            sum += (long)sales.Where(s => s.Count > least).Sum(s => s.Price * s.Count);
            sum += sales.SelectMany(s => s.Tags).Distinct().Count() + sales.Count(s => s.Shop == "east");
            sum += sales.ToLookup(s => s.Shop).Max(g => g.Min(s => s.Count) + g.Count());
            sum += sales.OrderByDescending(s => s.Price).ThenBy(s => s.Count).Skip(5).Take(20).Aggregate(0, (a, s) => a * 3 + s.Count & 0xFFFF);
            sum += sales.Zip(Counting(900), (s, i) => s.Count ^ i).Concat(Enumerable.Range(0, 200)).ToArray().Length;
            sum += sales.Any(s => s.Price < 0) || !sales.All(s => s.Tags.Length > 0) ? 1 : 0;
            foreach ((int a, int b) in Pairs(Counting(1500).Where(i => (i & 3) != 0)))
                sum += b - a;
        }
        return sum;
    }
}
