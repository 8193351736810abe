// Does what its first argument says, for the tests of `graft run`.
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

record Monster(string Name, long Gold);

static class App
{
    [DllImport("platform")] static extern int platform_number();

    static int Recurse(int depth) => Recurse(depth + 1) + 1;

    static T Identity<T>(T value) => value;

    static string AskLibrary() => Library.Describe();

    static int Main(string[] words)
    {
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exiting");
        switch (words[0])
        {
            case "echo":
                Console.WriteLine(string.Join('|', [.. words, Console.ReadLine(), Environment.GetCommandLineArgs()[0], AppContext.BaseDirectory]));
                return 3;
            case "settings":
                Console.WriteLine(string.Join('|', words.Skip(1).Select(AppContext.GetData)));
                return 0;
            case "platform":
                string[] assemblies = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(':');
                Console.WriteLine($"{AskLibrary()} {platform_number()} {assemblies.Contains(typeof(object).Assembly.Location)}");
                return 0;
            case "flood":
                for (int line = 0; line < 20_000; line++) Console.WriteLine("a line that nobody reads");
                return 5;
            case "exit":
                new Thread(() => Environment.Exit(7)).Start();
                Thread.Sleep(Timeout.Infinite);
                return 0;
            case "recurse":
                return Recurse(Identity(0));
            default:
                throw new IOException("the disk is on fire", new FormatException("inner"));
        }
    }
}
