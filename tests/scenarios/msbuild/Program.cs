using System;
using System.IO;
using System.Runtime.InteropServices;

static class Program
{
    static void Main(string[] arguments)
    {
        string runtime = File.ReadAllText("/proc/self/maps").Contains("libclrjit") ? ".NET" : "Graft";
        string level = File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "levels", "first.txt"));
        Console.WriteLine($"{runtime}: {string.Join("|", arguments)}, {level}, {typeof(Graft.HotUpdate).Name}, {Part.Build()}");
    }
}
