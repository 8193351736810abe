// A start-up hook, which says what it can see.
using System;
using System.Reflection;

static class StartupHook
{
    static void Initialize()
    {
        string own = typeof(StartupHook).Assembly.GetName().Name;
        Console.WriteLine($"{own} before {Assembly.GetEntryAssembly()?.GetName().Name} {Environment.GetCommandLineArgs().Length}");
        if (own == "Throwing") throw new InvalidOperationException("the hook gives up");
    }
}
