// An update for examples/linked that tries what the shipped build did not.
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;

public static unsafe class Game
{
    [DllImport("libSystem.Native")]
    static extern int SystemNative_ForkAndExecProcess();

    [DllImport("libSystem.Native")]
    static extern int SystemNative_GetPid();

    [DllImport("System.Native")]
    static extern int SystemNative_GetRLimit();

    [DllImport("__Internal")]
    static extern void engine_quit();

    [DllImport("physics")]
    static extern void step();

    static void Try(string what, Action action)
    {
        try
        {
            action();
            Console.WriteLine($"{what}: done");
        }
        catch (Exception exception)
        {
            Console.WriteLine($"{what}: {exception.GetType().Name}: {exception.Message}");
        }
    }

    static int Recurse(int depth) => Recurse(depth + 1) + 1;

    static void UseHandles()
    {
        nint library = NativeLibrary.Load("libSystem.Native.so");
        var getPid = (delegate* unmanaged<int>)NativeLibrary.GetExport(library, "SystemNative_GetPid");
        if (getPid() != SystemNative_GetPid() || NativeLibrary.TryGetExport(library, "absent", out _))
            throw new InvalidOperationException();
        NativeLibrary.Free(library);
        NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "engine_visit_enemies");
    }

    public static void Play()
    {
        Try("process", () => SystemNative_ForkAndExecProcess());
        Try("signal", () => PosixSignalRegistration.Create(PosixSignal.SIGINT, _ => { }));
        Try("library", step);
        Try("function", () => SystemNative_GetRLimit());
        Try("host", engine_quit);
        Try("export", () => NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "engine_pause"));
        Try("file", () => File.ReadAllText("/proc/self/maps"));
        Try("assembly", () => System.Reflection.Assembly.Load("System.Net.Http"));
        Try("recursion", () => Recurse(0));
        Try("handles", UseHandles);
        Try("timer", () => new ManualResetEvent(false).WaitOne(1));
        Console.WriteLine($"locations: '{typeof(Game).Assembly.Location}' '{typeof(object).Assembly.Location}'");
    }
}
