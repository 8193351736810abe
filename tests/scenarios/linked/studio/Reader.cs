// Finds what it needs by name. Words.dll is linked only because this refers to it.
using System;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static class Reader
{
    [DllImport("__Internal")]
    static extern int files();

    static Type Unused() => typeof(Words);

    static string Describe(Assembly assembly)
    {
        object word = assembly.GetType("Words").GetMethod("Say").Invoke(null, null);
        Assembly satellite = assembly.GetSatelliteAssembly(new CultureInfo("de"));
        return $"{word} {new StreamReader(satellite.GetManifestResourceStream("word.txt")).ReadToEnd()}";
    }

    static void Main()
    {
        Console.WriteLine($"{Describe(Assembly.Load("WORDS"))} {files()} {AppContext.GetData("Difficulty")}");
        if (AppContext.GetData("PlugIn") is string path)
            Console.WriteLine(Describe(new AssemblyLoadContext(null).LoadFromAssemblyPath(AppContext.BaseDirectory + path)));
    }
}
