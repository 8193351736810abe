// The program behind the measurements of memory. Its first argument chooses one, and it prints the figures.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Threading;

sealed class Node(int depth)
{
    public readonly Node? Left = depth > 0 ? new(depth - 1) : null;
    public readonly Node? Right = depth > 0 ? new(depth - 1) : null;
}

static class Footprint
{
    const int Depth = 7;
    const int TreeBytes = 32 * ((2 << Depth) - 1);

    static Node? garbage;

    static long Resident() => long.Parse(File.ReadAllText("/proc/self/statm").Split(' ')[1]) * Environment.SystemPageSize;

    static void StartWaitingThreads(int count)
    {
        using var started = new CountdownEvent(count);
        for (int i = 0; i < count; i++)
        {
            new Thread(() =>
            {
                garbage = new Node(1);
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

    static string Pauses(long megabytes)
    {
        var live = new Node[(megabytes << 20) / TreeBytes];
        for (int i = 0; i < live.Length; i++) live[i] = new Node(Depth);
        GC.Collect();

        long longest = 0, previous = Stopwatch.GetTimestamp();
        for (long i = 0; i < (Math.Max(3 * megabytes, 200) << 20) / TreeBytes; i++)
        {
            garbage = new Node(Depth);
            if (i % 10 == 0) live[i / 10 % live.Length] = garbage;
            long now = Stopwatch.GetTimestamp();
            longest = Math.Max(longest, now - previous);
            previous = now;
        }
        GC.Collect();
        TimeSpan full = Stopwatch.GetElapsedTime(previous);
        GC.KeepAlive(live);
        return $"{Stopwatch.GetElapsedTime(0, longest).TotalMilliseconds} {full.TotalMilliseconds}";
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
        "pauses" => Pauses(long.Parse(words[1])),
        _ => Loading(words[1], words[2]),
    });
}
