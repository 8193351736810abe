// Usage: Patcher.dll FIRST.dll SECOND.dll. Prints the milliseconds that each patch took, and the longest that
// another thread stood still meanwhile.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Threading;

static class Patcher
{
    const int Patches = 15;
    static long longestGap;
    static volatile bool stop;

    static void Spin()
    {
        for (long last = Stopwatch.GetTimestamp(), now; !stop; last = now)
        {
            now = Stopwatch.GetTimestamp();
            if (now - last > Volatile.Read(ref longestGap))
                Volatile.Write(ref longestGap, now - last);
        }
    }

    static void Main(string[] args)
    {
        byte[][] builds = [File.ReadAllBytes(args[0]), File.ReadAllBytes(args[1])];
        var build = Assembly.LoadFrom(args[0]).GetType("Edited").GetMethod("Build").CreateDelegate<Func<int>>();
        var spinner = new Thread(Spin);
        spinner.Start();
        Thread.Sleep(200);
        for (int patch = 1; patch <= Patches; patch++)
        {
            Volatile.Write(ref longestGap, 0);
            long start = Stopwatch.GetTimestamp();
            Graft.HotUpdate.Apply(builds[patch % 2]);
            long took = Stopwatch.GetTimestamp() - start;
            Thread.Sleep(1);
            long gap = Volatile.Read(ref longestGap);
            if (build() != patch % 2)
                throw new InvalidOperationException("the patch did not go in");
            Console.WriteLine($"{took * 1000.0 / Stopwatch.Frequency} {gap * 1000.0 / Stopwatch.Frequency}");
        }
        stop = true;
    }
}
