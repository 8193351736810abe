using System;
using System.Collections.Generic;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Game;

public unsafe class Entry
{
    public delegate int Measurer(string text);

    static readonly Stack<Vector2> trail = new();

    static IEnumerable<string> Surroundings()
    {
        yield return $"in the default context: {AssemblyLoadContext.GetLoadContext(typeof(Entry).Assembly) == AssemblyLoadContext.Default}";
        yield return $"entry assembly: {Assembly.GetEntryAssembly()?.GetName().Name}";
        yield return $"base directory: {AppContext.BaseDirectory}";
        yield return $"mode: {AppContext.GetData("Game.Mode")}, lives: {AppContext.GetData("Game.Lives")}";
        yield return $"its library is {Part.Build()}";
    }

    [UnmanagedCallersOnly]
    static byte Initialize(delegate* unmanaged<nint, void> log, delegate* unmanaged<Vector2, double, Vector2>* update)
    {
        foreach (string line in Surroundings())
        {
            nint text = Marshal.StringToCoTaskMemUTF8(line);
            log(text);
            Marshal.FreeCoTaskMem(text);
        }
        *update = &Update;
        return 1;
    }

    [UnmanagedCallersOnly]
    static Vector2 Update(Vector2 position, double seconds)
    {
        trail.Push(position);
        if (trail.Count % 64 == 0) GC.Collect();
        return position + new Vector2(2, trail.Count) * (float)seconds;
    }

    [UnmanagedCallersOnly]
    static void Exit()
    {
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("saved");
        Environment.Exit(7);
    }

    [UnmanagedCallersOnly]
    static void Throw() => throw new InvalidOperationException("out of the script");

    public static int Component(nint numbers, int size) => ((int*)numbers)[0] + ((int*)numbers)[size / 4 - 1];
    public static int Measure(string text) => text.Length;
    public static void Overloaded() { }
    public static void Overloaded(int number) { }
    public static void Generic<T>() { }
    public void Instance() { }

    static int Main(string[] arguments)
    {
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine($"saved, with {Environment.ExitCode++}");
        Console.WriteLine(string.Join("\n", [string.Join("|", arguments), .. Surroundings()]));
        return 3;
    }
}

public class Derived : Entry;
