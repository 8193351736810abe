// What each way of loading does with the core library, with the framework's assemblies and with versions that nobody has.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

static class Program
{
    sealed class Answering(Assembly answer) : AssemblyLoadContext("answering")
    {
        protected override Assembly Load(AssemblyName name) => answer;
    }

    static void Show(string what, Func<Assembly> load)
    {
        try
        {
            Assembly loaded = load();
            string place = loaded.Location == "" ? "memory" : loaded.Location.Contains("copies") ? "the copy" : "the original";
            Console.WriteLine($"{what}: {loaded.GetName().Name} {loaded.GetName().Version} from {place} in {AssemblyLoadContext.GetLoadContext(loaded).Name == "Default"}");
        }
        catch (Exception refusal)
        {
            Console.WriteLine($"{what}: {refusal.GetType().Name}");
        }
    }

    static void EveryWay(string original, string copies)
    {
        string name = Path.GetFileName(original), path = Path.Combine(copies, name);
        File.Copy(original, path);
        Show($"{name} by path", () => new AssemblyLoadContext("mod").LoadFromAssemblyPath(path));
        Show($"{name} from a stream", () => new AssemblyLoadContext("mod", true).LoadFromStream(new MemoryStream(File.ReadAllBytes(path))));
        Show($"{name} from bytes", () => Assembly.Load(File.ReadAllBytes(path)));
        Show($"{name} LoadFile", () => Assembly.LoadFile(path));
        Show($"{name} in the default context", () => AssemblyLoadContext.Default.LoadFromAssemblyPath(path));
        Show($"{name} streamed to it", () => AssemblyLoadContext.Default.LoadFromStream(new MemoryStream(File.ReadAllBytes(path))));
        Show($"{name} LoadFrom", () => Assembly.LoadFrom(path));
    }

    static void Main()
    {
        string core = typeof(object).Assembly.Location, copies = Directory.CreateTempSubdirectory("copies").FullName;
        EveryWay(core, copies);
        EveryWay(Path.Combine(Path.GetDirectoryName(core), "System.Formats.Tar.dll"), copies);
        EveryWay(typeof(Program).Assembly.Location, copies);
        Directory.Delete(copies, true);

        foreach (var context in new[] { AssemblyLoadContext.Default, new AssemblyLoadContext("mod"), new AssemblyLoadContext("mod", true) })
            foreach (string name in new[] { "System.Linq", "System.Private.CoreLib", typeof(Program).Assembly.GetName().Name })
                foreach (string version in new[] { "", ", Version=99.0.0.0", ", Version=10.0.0.1", ", Version=10.1", ", Version=4.0.0.0", "" })
                    Show(name + version, () => context.LoadFromAssemblyName(new AssemblyName(name + version)));

        Show("type", () => Type.GetType("System.Linq.Enumerable, System.Linq, Version=99.0.0.0", true).Assembly);

        Assembly linq = Assembly.Load("System.Linq");
        var tooNew = new AssemblyName("System.Linq, Version=99.0.0.0");
        var answering = new Answering(linq);
        Show("override", () => answering.LoadFromAssemblyName(new AssemblyName("System.Linq")));
        Show("override, too new", () => answering.LoadFromAssemblyName(tooNew));
        Show("override, again", () => answering.LoadFromAssemblyName(tooNew));

        var listening = new AssemblyLoadContext("listening");
        listening.Resolving += (_, name) => { Console.WriteLine($"resolving {name.Version}"); return linq; };
        Show("event", () => listening.LoadFromAssemblyName(new AssemblyName("System.Linq")));
        Show("event, too new", () => listening.LoadFromAssemblyName(tooNew));

        var owning = new AssemblyLoadContext("owning");
        owning.LoadFromAssemblyPath(linq.Location);
        Show("own copy", () => owning.LoadFromAssemblyName(new AssemblyName("System.Linq")));
        Show("own copy, too new", () => owning.LoadFromAssemblyName(tooNew));
    }
}
