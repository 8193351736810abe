// How libraries are found, in an assembly that has runtime marshalling turned off.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

[assembly: System.Runtime.CompilerServices.DisableRuntimeMarshalling]

record struct Flagged(bool Flag, char Letter);

static class Program
{
    [DllImport("libraries", EntryPoint = "identity")] static extern int Bare(int value);
    [DllImport("liblibraries", EntryPoint = "identity")] static extern int Prefixed(int value);
    [DllImport("liblibraries.so", EntryPoint = "identity")] static extern int Complete(int value);
    [DllImport("LIBRARIES.DLL", EntryPoint = "identity")] static extern int Suffixed(int value);
    [DllImport("resolved", EntryPoint = "identity")] static extern int Resolved(int value);
    [DllImport("last resort", EntryPoint = "identity")] static extern int LastResort(int value);
    [DllImport("throwing", EntryPoint = "identity")] static extern int Throwing(int value);
    [DllImport("absent")] static extern int Absent();
    [DllImport("libc")] static extern int abs(int value);
    [DllImport("libraries", EntryPoint = "identity")] static extern bool LowByte(int value);
    [DllImport("libraries", EntryPoint = "identity")] static extern char Wide(char value);
    [DllImport("libraries", EntryPoint = "identity")] static extern Flagged Unchanged(int value);
    [DllImport("libraries", EntryPoint = "identity")] static extern int TakeText(string value);
    [DllImport("libraries", EntryPoint = "identity")] static extern int TakeReference(ref int value);

    static void Show(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception exception) { Console.WriteLine($"{label}: {exception.GetType().Name}"); }
    }

    static void Main()
    {
        Assembly self = typeof(Program).Assembly;
        string path = Path.Combine(AppContext.BaseDirectory, OperatingSystem.IsWindows() ? "libraries.dll" : "liblibraries.so");
        Show("spellings", () => (Bare(1), abs(-4)));
        Show("the system's", () => OperatingSystem.IsWindows() ? (Suffixed(2), Suffixed(3)) : (Prefixed(2), Complete(3)));
        Show("the other's", () => OperatingSystem.IsWindows() ? Prefixed(2) : Suffixed(2));
        Show("unmarshalled", () => (LowByte(256), (int)Wide('\u4e16'), Unchanged(0x410001)));
        Show("string", () => TakeText(""));
        int number = 0;
        Show("reference", () => TakeReference(ref number));

        Show("before the resolver", () => Resolved(5));
        NativeLibrary.SetDllImportResolver(self, (name, _, _) =>
            name == "resolved" ? NativeLibrary.Load(path) : name == "throwing" ? throw new FormatException() : 0);
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (asker, name) =>
            asker == self && name == "last resort" ? NativeLibrary.Load(path) : 0;
        Show("resolvers", () => (Resolved(5), LastResort(6)));
        Show("throwing resolver", () => Throwing(7));
        Show("absent", () => Absent());
        Show("prelink", () => { Marshal.Prelink(typeof(Program).GetMethod("Absent", BindingFlags.NonPublic | BindingFlags.Static)); return 0; });

        nint library = NativeLibrary.Load(path);
        Show("try", () => (NativeLibrary.TryLoad("absent", out _), NativeLibrary.TryLoad("libraries", self, null, out nint again) && again == library,
            NativeLibrary.TryGetExport(library, "absent", out _), NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "malloc", out _) != OperatingSystem.IsWindows()));
        Show("no export", () => NativeLibrary.GetExport(library, "absent"));
        Show("no library", () => NativeLibrary.Load(Path.ChangeExtension(self.Location, "pdb")));
        NativeLibrary.Free(library);
    }
}
