using System;
using System.Linq;
using Graft;

static class Leak
{
    static event Action? Paused;

    sealed class Enemy
    {
        readonly byte[] path = new byte[8];
        public Enemy() => Paused += () => path[0]++;
    }

    static void PlayLevel()
    {
        for (int i = 0; i < 500; i++) _ = new Enemy();
    }

    static void Main()
    {
        PlayLevel();
        HeapCensus before = HeapCensus.Take();
        PlayLevel();
        HeapCensus growth = HeapCensus.Take().Since(before);
        CensusRow enemies = growth.GetRows().Single(row => row.Type == "Leak+Enemy");
        Console.WriteLine($"{enemies.Count} {growth.Bytes == growth.GetRows().Sum(row => row.Bytes)}");
        Console.WriteLine(Retention.Explain(HeapCensus.Find(enemies.Type)));
        Console.WriteLine(HeapCensus.Find("Leak+Nothing").IsAlive);
        Console.Write(growth);
    }
}
