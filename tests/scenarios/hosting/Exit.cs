// Ends in the way that the first argument names, with a ProcessExit handler that does as the second says.
using System;
using System.Runtime.Loader;
using System.Threading;

AssemblyLoadContext.Default.Unloading += _ => Console.WriteLine("unloading");
AppDomain.CurrentDomain.ProcessExit += (_, _) =>
{
    Console.WriteLine($"exiting with {Environment.ExitCode}");
    if (args[1] == "set") Environment.ExitCode = 7;
    if (args[1] == "clear") Environment.ExitCode = 0;
    if (args[1] == "throw") throw new InvalidOperationException();
};
AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine($"and then with {Environment.ExitCode}");

Environment.ExitCode = 2;
if (args[0] == "exit") Environment.Exit(4);
if (args[0] == "outlive") new Thread(() => { Thread.Sleep(300); Environment.ExitCode = 5; }).Start();
if (args[0] == "exit-elsewhere") { new Thread(() => Environment.Exit(6)).Start(); Thread.Sleep(Timeout.Infinite); }
return 3;
