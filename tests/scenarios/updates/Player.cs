// An app that does as its arguments say. V2 and CRASH are later builds, and V2 needs a DLL that did not ship.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;
using Graft;

public static class Player
{
#if V2
    static string Edition() => "second " + Extra.Name();
#elif CRASH
    static string Edition() => throw new InvalidOperationException("this build dies at launch");
#else
    static string Edition() => "first";
#endif

    static string Beside(string name) => Path.Combine(AppContext.BaseDirectory, name);

    static string Level() => File.ReadAllText(Updates.GetPath("levels/1.txt"));

    static string Install(string path)
    {
        try
        {
            return "installed " + Updates.Install(File.ReadAllBytes(path));
        }
        catch (Exception exception) when (exception is UpdateRefusedException or IOException)
        {
            return exception.GetType().Name + ": " + exception.Message;
        }
    }

    static string OnAnotherThread(Func<string> work)
    {
        string result = "";
        var thread = new Thread(() => result = work());
        thread.Start();
        thread.Join();
        return result;
    }

    static string Apply(Func<string> reload)
    {
        string seen = "";
        EventHandler<PatchAppliedEventArgs> handler = (_, _) => seen = OnAnotherThread(() => $"to {Updates.Version} with {reload()}");
        HotUpdate.Applied += handler;
        PatchReport report = Updates.TryApply();
        HotUpdate.Applied -= handler;
        return report.IsApplied ? "patched " + seen : report.ToString();
    }

    static string PlugIn() => (string)new AssemblyLoadContext("plug-in").LoadFromAssemblyPath(Beside("Plugin.dll"))
        .GetType("Plugin")!.GetMethod("Name")!.Invoke(null, null)!;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Line() => Environment.StackTrace.Contains("Player.cs:line") ? "lines" : "no lines";

    static string Do(string word)
    {
        switch (word)
        {
            case "edition": return Edition();
            case "status": return $"{Updates.Version} {Updates.LaunchedVersion} {Updates.NextVersion} {Updates.IsOnTrial}";
            case "build": return $"{Updates.IsEnabled} {Updates.Build}";
            case "rollback": return Updates.LastRollback is { } last ? $"{last.Version}: {last.Reason}" : "none";
            case "level": return Level();
            case "plugin": return PlugIn();
            case "setting": return AppContext.GetData("Difficulty") as string ?? "unset";
            case "location": return (typeof(Player).Assembly.Location == Beside("Player.dll")).ToString();
            case "de" or "fr": return $"{typeof(Player).Assembly.GetSatelliteAssembly(new(word)).GetName().Version!.Major}";
            case "lines": return Line();
            case "apply": return Apply(Level);
            case "apply-plugin": return Apply(PlugIn);
            case "confirm": return Updates.Confirm().ToString();
            case "suspend":
                Updates.Suspend();
                return "suspended";
            case "resume":
                Updates.Resume();
                return "resumed";
            case "outlast":
                while (Updates.IsOnTrial)
                    Thread.Sleep(20);
                return "outlasted";
            case "exit":
                Environment.Exit(0);
                return "";
            case "die":
                _ = OperatingSystem.IsWindows() ? TerminateProcess(-1, 9) : Kill(Environment.ProcessId, 9);
                return "";
            default: return Install(word);
        }
    }

    [System.Runtime.InteropServices.DllImport("libc", EntryPoint = "kill")]
    static extern int Kill(int process, int signal);

    [System.Runtime.InteropServices.DllImport("kernel32")]
    static extern int TerminateProcess(nint process, int status);

    public static void Main(string[] words)
    {
        foreach (string word in words)
            Console.WriteLine(Do(word));
    }
}
