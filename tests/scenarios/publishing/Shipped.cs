// Needs a library, a native library, and framework assemblies that only strings name. UPDATE needs one more.
using System;
using System.IO;
using System.Runtime.InteropServices;

static class Shipped
{
    [DllImport("platform")] static extern int platform_number();

    static int Main(string[] words)
    {
        Console.WriteLine($"{string.Join('|', words)} {Library.Describe()} {platform_number()}");
        Console.WriteLine(Type.GetType("System.Numerics.BigInteger, System.Numerics", throwOnError: true).Name);
        try { throw new IOException(); }
        catch (IOException exception) { Console.WriteLine(exception.StackTrace.Contains("Shipped.cs:line")); }
#if UPDATE
        Console.WriteLine(System.Text.RegularExpressions.Regex.Replace("update 2", "[0-9]", "two"));
#endif
        // Whatever is mapped from a .NET installation, or is the system's libffi, would be missed.
        foreach (string line in File.ReadLines("/proc/self/maps"))
            if (line.Contains(".dll") || line.Contains("libSystem.") || line.Contains("libffi."))
                if (!line.Contains(AppContext.BaseDirectory)) Console.WriteLine($"from outside: {line}");
        return 3;
    }
}
