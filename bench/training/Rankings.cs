using System;
using System.Collections.Generic;

/// <summary>Sorting and searching: by hand, and by the class library with comparers.</summary>
internal static class Rankings
{
    private static int Main(string[] args) => Harness.Run("Rankings", args, 12, Run);

    private sealed class Player
    {
        public int Score, Id;
    }

    private sealed class ById : IComparer<Player>
    {
        public int Compare(Player a, Player b) => a.Id.CompareTo(b.Id);
    }

    private static void MergeSort(int[] items, int[] spare, int low, int high)
    {
        if (high - low < 12)
        {
            for (int i = low + 1; i < high; i++)
            {
                int item = items[i], j = i - 1;
                for (; j >= low && items[j] > item; j--)
                    items[j + 1] = items[j];
                items[j + 1] = item;
            }
            return;
        }
        int middle = (low + high) >> 1;
        MergeSort(items, spare, low, middle);
        MergeSort(items, spare, middle, high);
        for (int a = low, b = middle, to = low; to < high; to++)
            spare[to] = b >= high || (a < middle && items[a] <= items[b]) ? items[a++] : items[b++];
        Array.Copy(spare, low, items, low, high - low);
    }

    private static int Search(int[] items, int wanted)
    {
        int low = 0, high = items.Length - 1;
        while (low <= high)
        {
            int middle = low + (high - low) / 2;
            if (items[middle] == wanted)
                return middle;
            if (items[middle] < wanted)
                low = middle + 1;
            else
                high = middle - 1;
        }
        return -1;
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(13);
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            var players = new List<Player>();
            int[] scores = new int[4000], copy = new int[4000];
            var ladder = new SortedDictionary<int, int>();
            for (int i = 0; i < scores.Length; i++)
                players.Add(new Player { Id = i, Score = scores[i] = rng.Next(100000) });
            scores.CopyTo(copy, 0);
            Array.Sort(copy);
            MergeSort(scores, new int[scores.Length], 0, scores.Length);
            players.Sort((a, b) => a.Score != b.Score ? b.Score - a.Score : a.Id - b.Id);
            sum += players[7].Id + copy[9];
            players.Sort(new ById());
            foreach (Player player in players)
                ladder[player.Score & 255] = Search(scores, player.Score);
            sum = Checksum.Mix(sum, ladder[100] + players.RemoveAll(p => p.Score % 3 == 0) + players.FindIndex(p => p.Score < 50));
        }
        return sum;
    }
}
