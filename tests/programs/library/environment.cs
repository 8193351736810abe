// What a program can learn about its process, and the order of events as it exits.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;

static class Program
{
    static void Main(string[] arguments)
    {
        string[] commandLine = Environment.GetCommandLineArgs();
        Console.WriteLine($"{commandLine.Length - arguments.Length} {commandLine[0] == typeof(Program).Assembly.Location}");
        Console.WriteLine($"{AppContext.BaseDirectory == Path.GetDirectoryName(commandLine[0]) + Path.DirectorySeparatorChar} {AppDomain.CurrentDomain.FriendlyName}");
        Console.WriteLine($"{Environment.Version} {RuntimeInformation.RuntimeIdentifier.EndsWith($"-{RuntimeInformation.ProcessArchitecture}", StringComparison.OrdinalIgnoreCase)} {Environment.OSVersion.Platform == (OperatingSystem.IsWindows() ? PlatformID.Win32NT : PlatformID.Unix)} {Environment.Is64BitProcess}");
        Console.WriteLine($"{Environment.ProcessorCount > 0} {Environment.ProcessId > 0} {Environment.SystemPageSize} {Environment.WorkingSet > 0}");
        Console.WriteLine($"{Environment.MachineName.Length > 0} {File.Exists(Environment.ProcessPath)} {Directory.Exists(Environment.CurrentDirectory)}");
        Console.WriteLine($"{Environment.CurrentManagedThreadId} {Environment.TickCount64 > 0} {Stopwatch.IsHighResolution} {Debugger.IsAttached}");
        Console.WriteLine(Environment.StackTrace.Contains("at Program.Main(String[] arguments)"));

        AppContext.SetSwitch("Game.Cheats", true);
        Console.WriteLine($"{AppContext.TryGetSwitch("Game.Cheats", out bool cheats) && cheats} {AppContext.GetData("Game.Unset") is null}");

        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine($"exiting with {Environment.ExitCode++}");
        try { Environment.Exit(5); }
        finally { Console.WriteLine("not reached"); }
    }
}
