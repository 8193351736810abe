// The figures and controls of the GC class, as far as they do not depend on generations.
using System;
using System.Runtime;

static class Program
{
    static object sink;

    static string Outcome(Action action)
    {
        try { action(); return "returned"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static long Allocated(Action action)
    {
        action();
        long before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    static void Main()
    {
        Console.WriteLine($"allocated: {Allocated(() => { })} {Allocated(() => sink = new byte[100]) is >= 120 and <= 144}");

        int collections = GC.CollectionCount(GC.MaxGeneration);
        long total = GC.GetTotalAllocatedBytes(precise: true), used = GC.GetTotalMemory(forceFullCollection: true);
        sink = GC.AllocateUninitializedArray<byte>(20 << 20, pinned: true);
        Console.WriteLine($"growth: {GC.GetTotalMemory(true) - used > 19 << 20} {GC.GetTotalAllocatedBytes(true) - total >= 20 << 20}");
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        GCMemoryInfo info = GC.GetGCMemoryInfo();
        Console.WriteLine($"figures: {GC.CollectionCount(GC.MaxGeneration) > collections} {info.HeapSizeBytes > 20 << 20} {info.Index > 0} {GC.GetTotalPauseDuration() > TimeSpan.Zero}");
        Console.WriteLine($"settings: {GCSettings.IsServerGC} {GC.GetConfigurationVariables()["ServerGC"]}");

        Console.WriteLine($"no region: {Outcome(GC.EndNoGCRegion)}");
        bool started = GC.TryStartNoGCRegion(40 << 20);
        collections = GC.CollectionCount(0);
        for (int n = 0; n < 3000; n++) sink = new byte[10_000];
        Console.WriteLine($"region: {started} {GCSettings.LatencyMode} {GC.CollectionCount(0) - collections} {Outcome(GC.EndNoGCRegion)}");
        GC.TryStartNoGCRegion(1 << 20);
        GC.Collect();
        Console.WriteLine($"region with a collection: {Outcome(GC.EndNoGCRegion)}");

        Console.WriteLine($"fail point: {Outcome(() => new MemoryFailPoint(8).Dispose())}");
        GC.AddMemoryPressure(1 << 30);
        GC.RemoveMemoryPressure(1 << 30);
    }
}
