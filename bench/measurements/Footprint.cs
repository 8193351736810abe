// The program behind the measurements of memory. Its first argument chooses one, and it prints the figures.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Threading;

static class Footprint
{
    static object? garbage;

    static long Resident() => long.Parse(File.ReadAllText("/proc/self/statm").Split(' ')[1]) * Environment.SystemPageSize;

    static void StartWaitingThreads(int count)
    {
        using var started = new CountdownEvent(count);
        for (int i = 0; i < count; i++)
        {
            new Thread(() =>
            {
                garbage = new object();
                started.Signal();
                Thread.Sleep(Timeout.Infinite);
            })
            { IsBackground = true }.Start();
        }
        started.Wait();
    }

    static string Threads(int count)
    {
        StartWaitingThreads(10);
        long before = Resident();
        StartWaitingThreads(count);
        return $"{(Resident() - before) / count}";
    }

    static string Sparse(int levelBytes)
    {
        var kept = new List<byte[]>();
        for (int length = 8; length < 200; length += 16)
        {
            var level = new byte[levelBytes / (length + 24)][];
            for (int i = 0; i < level.Length; i++) level[i] = new byte[length];
            for (int i = 0; i < level.Length; i += 50) kept.Add(level[i]);
            Array.Clear(level);
            GC.Collect();
        }
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        string resident = $"{Resident()}";
        GC.KeepAlive(kept);
        return resident;
    }

    static string Drifting(int liveBytes)
    {
        var random = new Random(1);
        var live = new List<byte[]>();
        long held = 0;
        for (int round = 0; round < 2; round++)
        {
            for (int least = 24; least < 3 << 20; least *= 3)
            {
                for (long made = 0; made < 3L * liveBytes;)
                {
                    var array = new byte[least + random.Next(least / 2)];
                    array.AsSpan().Fill(1);
                    made += array.Length + 24;
                    if (random.Next(10) != 0) continue;
                    live.Add(array);
                    for (held += array.Length + 24; held > liveBytes; live.RemoveAt(live.Count - 1))
                    {
                        int victim = random.Next(live.Count);
                        held -= live[victim].Length + 24;
                        live[victim] = live[^1];
                    }
                }
            }
        }
        string resident = $"{Resident()}";
        GC.KeepAlive(live);
        return resident;
    }

    static Assembly LoadAndCall(byte[] bytes)
    {
        Assembly assembly = Assembly.Load(bytes);
        assembly.GetType("Class0")!.GetMethod("Start")!.Invoke(null, null);
        return assembly;
    }

    static string Loading(string warmUp, string path)
    {
        LoadAndCall(File.ReadAllBytes(warmUp)).GetTypes();
        byte[] bytes = File.ReadAllBytes(path);
        Resident();
        long before = Resident();
        Assembly assembly = LoadAndCall(bytes);
        long loaded = Resident();
        Type[] types = assembly.GetTypes();
        long listed = Resident();
        GC.KeepAlive(bytes);
        GC.KeepAlive(types);
        return $"{loaded - before} {listed - before}";
    }

    static void Main(string[] words) => Console.WriteLine(words[0] switch
    {
        "threads" => Threads(int.Parse(words[1])),
        "sparse" => Sparse(int.Parse(words[1]) << 20),
        "drifting" => Drifting(int.Parse(words[1]) << 21),
        _ => Loading(words[1], words[2]),
    });
}
