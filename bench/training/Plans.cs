using System;

/// <summary>Dynamic programming over strings and arrays.</summary>
internal static class Plans
{
    private static int Main(string[] args) => Harness.Run("Plans", args, 30, Run);

    private static int Edits(string a, string b)
    {
        var cost = new int[a.Length + 1, b.Length + 1];
        for (int i = 0; i <= a.Length; i++)
        {
            for (int j = 0; j <= b.Length; j++)
            {
                if (i == 0 || j == 0)
                    cost[i, j] = i + j;
                else
                    cost[i, j] = Math.Min(Math.Min(cost[i - 1, j], cost[i, j - 1]) + 1, cost[i - 1, j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
            }
        }
        return cost[a.Length, b.Length];
    }

    private static int Pack(int[] weights, int[] values, int room)
    {
        var best = new int[room + 1];
        for (int item = 0; item < weights.Length; item++)
            for (int used = room; used >= weights[item]; used--)
                if (best[used - weights[item]] + values[item] > best[used])
                    best[used] = best[used - weights[item]] + values[item];
        return best[room];
    }

    private static long Ways(int[] coins, int total)
    {
        var ways = new long[total + 1];
        ways[0] = 1;
        foreach (int coin in coins)
            for (int amount = coin; amount <= total; amount++)
                ways[amount] = (ways[amount] + ways[amount - coin]) % 1_000_000_007;
        return ways[total];
    }

    private static string Word(Rng rng)
    {
        var letters = new char[150];
        for (int i = 0; i < letters.Length; i++)
            letters[i] = (char)('a' + rng.Next(6));
        return new string(letters);
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(16);
        int[] weights = new int[50], values = new int[50];
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            for (int i = 0; i < weights.Length; i++)
                (weights[i], values[i]) = (1 + rng.Next(60), rng.Next(100));
            sum = Checksum.Mix(sum, Edits(Word(rng), Word(rng)) + Pack(weights, values, 1200) + Ways(weights, 1000));
        }
        return sum;
    }
}
