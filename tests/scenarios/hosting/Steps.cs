// A game loop that gives the collector all the time that it wants between frames, and then none.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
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

    [DllImport("kernel32")] static extern nint OpenThread(uint access, bool inherits, int id);
    [DllImport("kernel32")] static extern int GetThreadDescription(nint thread, out nint name);

    static IEnumerable<string> ThreadNames()
    {
        const uint MayQuery = 0x800;
        if (!OperatingSystem.IsWindows())
            return Directory.GetDirectories("/proc/self/task").Select(task => File.ReadAllText($"{task}/comm"));
        return Process.GetCurrentProcess().Threads.Cast<ProcessThread>().Select(thread =>
        {
            Marshal.ThrowExceptionForHR(GetThreadDescription(OpenThread(MayQuery, false, thread.Id), out nint name));
            return Marshal.PtrToStringUni(name);
        });
    }

    static void Main()
    {
        Collector.SetThreadCount(0);
        Console.WriteLine($"with steps: {Play(TimeSpan.MaxValue)}");
        Console.WriteLine($"without: {Play(TimeSpan.Zero)}");
        int own = ThreadNames().Count(name => name.Contains("collector"));
        Console.WriteLine($"threads of its own: {own}");
        try { Collector.SetHeadroom(-1); }
        catch (Exception exception) { Console.WriteLine($"headroom: {exception.GetType().Name}"); }
    }
}
