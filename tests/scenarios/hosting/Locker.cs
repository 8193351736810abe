// Uses the named mutex of its first argument as each line of input says, and answers each.
using System;
using System.Threading;

var options = new NamedWaitHandleOptions { CurrentUserOnly = args[1] == "user", CurrentSessionOnly = !args[0].StartsWith("Global") };
Mutex mutex = null;
while (Console.ReadLine() is string order)
{
    object answer = "done";
    try
    {
        switch (order)
        {
            case "create": mutex = new Mutex(true, args[0], options, out bool isNew); answer = isNew; break;
            case "open": answer = Mutex.TryOpenExisting(args[0], options, out mutex); break;
            case "try": answer = mutex.WaitOne(10); break;
            case "wait": answer = mutex.WaitOne(); break;
            case "release": mutex.ReleaseMutex(); break;
            case "close": mutex.Dispose(); break;
        }
    }
    catch (AbandonedMutexException) { answer = "abandoned"; }
    catch (System.IO.IOException fault) { answer = fault.Message; }
    Console.WriteLine(answer);
}
GC.KeepAlive(mutex);
