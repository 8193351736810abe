// The main thread ends the program while another thread is in a ProcessExit handler.
using System;
using System.Threading;

var isInHandler = new ManualResetEventSlim();
AppDomain.CurrentDomain.ProcessExit += (_, _) =>
{
    isInHandler.Set();
    Thread.Sleep(100);
    Console.WriteLine("saved");
};
new Thread(() => Environment.Exit(3)) { IsBackground = true }.Start();
isInHandler.Wait();
if (args[0] == "exit") Environment.Exit(3);
