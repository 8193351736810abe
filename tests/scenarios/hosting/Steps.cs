// A game loop that gives the collector all the time that it wants between frames, and then none.
using System;
using System.IO;
using System.Linq;
using Graft;

static class Steps
{
    static object garbage;

    static string Play(TimeSpan spare)
    {
        GC.Collect();
        Collector.Step(spare);
        int collections = GC.CollectionCount(0);
        TimeSpan paused = TimeSpan.Zero;
        for (int frame = 0; frame < 200; frame++)
        {
            for (int i = 0; i < 256; i++) garbage = new byte[1000];
            Collector.Step(spare);
            paused += Collector.LastFrameTime;
        }
        return $"collected {GC.CollectionCount(0) > collections}, paused {paused > TimeSpan.Zero}";
    }

    static void Main()
    {
        Collector.SetThreadCount(0);
        Console.WriteLine($"with steps: {Play(TimeSpan.MaxValue)}");
        Console.WriteLine($"without: {Play(TimeSpan.Zero)}");
        int own = Directory.GetDirectories("/proc/self/task").Count(task => File.ReadAllText($"{task}/comm").Contains("collector"));
        Console.WriteLine($"threads of its own: {own}");
        try { Collector.SetHeadroom(-1); }
        catch (Exception exception) { Console.WriteLine($"headroom: {exception.GetType().Name}"); }
    }
}
