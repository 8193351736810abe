using System;
using System.Collections.Generic;

/// <summary>Dictionaries and sets keyed by numbers, strings, enums and structs.</summary>
internal static class Tables
{
    private static int Main(string[] args) => Harness.Run("Tables", args, 60, Run);

    private enum Kind { Wood, Stone, Iron, Gold }

    private struct Tile : IEquatable<Tile>
    {
        public int X, Y;

        public bool Equals(Tile other) => X == other.X && Y == other.Y;
        public override bool Equals(object other) => other is Tile tile && Equals(tile);
        public override int GetHashCode() => X * 397 ^ Y;
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(4);
        var names = new string[300];
        for (int i = 0; i < names.Length; i++)
            names[i] = "item_" + i;
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            var counts = new Dictionary<string, int>();
            var owners = new Dictionary<int, string>();
            var stock = new Dictionary<Kind, long>();
            var seen = new HashSet<Tile>();
            var ids = new HashSet<long>();
            for (int i = 0; i < 2000; i++)
            {
                string name = names[rng.Next(names.Length)];
                counts[name] = counts.TryGetValue(name, out int count) ? count + 1 : 1;
                int id = rng.Next(500);
                if (!owners.Remove(id))
                    owners.Add(id, name);
                stock[(Kind)(id & 3)] = id;
                if (seen.Add(new Tile { X = id % 40, Y = rng.Next(40) }) && !ids.Contains(id))
                    ids.Add(id);
            }
            foreach (KeyValuePair<string, int> pair in counts)
                sum += pair.Key.Length * pair.Value;
            foreach (string name in owners.Values)
                sum += name.Length;
            sum = Checksum.Mix(sum, seen.Count + ids.Count + stock[Kind.Iron]);
        }
        return sum;
    }
}
