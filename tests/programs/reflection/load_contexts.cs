// Assemblies and AssemblyLoadContext. The program loads further copies of itself, and of the framework.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;

public class Plugin
{
    public class Nested { }
    static int calls;
    public static string Run() => $"call {++calls} in {AssemblyLoadContext.GetLoadContext(Assembly.GetExecutingAssembly()).Name}";
    public static bool FindsItself() => Type.GetType("Plugin") == typeof(Plugin) && Assembly.Load("load_contexts") == typeof(Plugin).Assembly;
    public static object UsesDependency() => new System.Web.HttpUtility();
    public static T Same<T>(T value) => value;
    public static void Fail() => throw new FormatException();
}

class Isolating() : AssemblyLoadContext("isolating")
{
    protected override Assembly Load(AssemblyName name)
    {
        if (name.Name != "System.Web.HttpUtility") return null;
        Console.WriteLine($"asked for {name}");
        return LoadFromAssemblyPath(Path.Combine(Path.GetDirectoryName(typeof(object).Assembly.Location), name.Name + ".dll"));
    }
}

static class Program
{
    static readonly Assembly Self = typeof(Program).Assembly;

    static void Try(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action() ?? "null"}"); }
        catch (Exception error) { Console.WriteLine($"{label}: {error.GetType().Name} {(error as FileNotFoundException)?.FileName?.Replace(Path.GetFullPath("/no/such/file.dll"), "its full path")}"); }
    }

    static object Call(Assembly assembly, string method) => assembly.GetType("Plugin").GetMethod(method).Invoke(null, null);

    static string List<T>(IEnumerable<T> items) => $"[{string.Join("; ", items)}]";

    static void Describe()
    {
        Module module = Self.ManifestModule;
        module.GetPEKind(out PortableExecutableKinds kind, out ImageFileMachine machine);
        Console.WriteLine($"{Self} {Self.GetName().Flags} {Self.ImageRuntimeVersion} {Self.EntryPoint} {Self.IsDynamic} {Self.IsCollectible} {Self == Assembly.GetEntryAssembly()}");
        Console.WriteLine($"{module.Name} {module.ScopeName} {module.ModuleVersionId} {module.MDStreamVersion} {kind} {machine} {Self.GetModule("LOAD_CONTEXTS.dll") == module}");
        Console.WriteLine($"{List(Self.GetExportedTypes())} {List(Self.GetReferencedAssemblies().Select(name => name.FullName))}");
        Assembly core = typeof(object).Assembly;
        Console.WriteLine($"{core} {core.EntryPoint} {List(core.GetManifestResourceNames())} {AssemblyName.GetAssemblyName(core.Location)}");
        Try("resource", () => core.GetManifestResourceStream(core.GetManifestResourceNames()[0]).Length);
        Try("resource info", () => core.GetManifestResourceInfo(core.GetManifestResourceNames()[0]).ResourceLocation);
        Try("no resource", () => Self.GetManifestResourceStream("nothing"));
        Try("forwarded", () => List(Assembly.Load("System.AppContext").GetForwardedTypes()));
        Try("through a facade", () => Type.GetType("System.Collections.Generic.List`1+Enumerator, mscorlib").Assembly == core);
        Try("partial name", () => Assembly.Load("system.linq"));
        Try("too new", () => Assembly.Load("System.Linq, Version=99.0.0.0"));
        Try("missing", () => Assembly.Load("Nowhere, Version=1.2.3.4"));
        Try("no satellite", () => Self.GetSatelliteAssembly(System.Globalization.CultureInfo.InvariantCulture));
        Try("missing file", () => Assembly.LoadFrom("/no/such/file.dll"));
        Try("not an image", () => Assembly.Load(new byte[300]));
    }

    static void Copies()
    {
        byte[] image = File.ReadAllBytes(Self.Location), symbols = File.ReadAllBytes(Path.ChangeExtension(Self.Location, "pdb"));
        Assembly fromBytes = Assembly.Load(image, symbols);
        Console.WriteLine($"{Plugin.Run()}, {Call(fromBytes, "Run")}, '{fromBytes.Location}' {fromBytes.ManifestModule.Name} {fromBytes == Assembly.Load(image)}");
        try { Call(fromBytes, "Fail"); }
        catch (TargetInvocationException error) { Console.WriteLine(new System.Diagnostics.StackTrace(error.InnerException, true).GetFrame(0).GetFileLineNumber()); }
        Console.WriteLine($"{Assembly.LoadFrom(Self.Location) == Self} {Assembly.LoadFile(Self.Location) == Self}");

        var isolating = new Isolating();
        Assembly copy = isolating.LoadFromAssemblyPath(Self.Location);
        Console.WriteLine($"{Call(copy, "Run")} {Call(copy, "FindsItself")} {copy == isolating.LoadFromAssemblyPath(Self.Location)}");
        Console.WriteLine($"{Call(copy, "UsesDependency") is System.Web.HttpUtility} {List(isolating.Assemblies.Select(a => a.GetName().Name))}");
        using (isolating.EnterContextualReflection()) Console.WriteLine(Type.GetType("Plugin, load_contexts").Assembly == copy);
        Try("cast across contexts", () => (Plugin)Activator.CreateInstance(copy.GetType("Plugin")));

        var collectible = new AssemblyLoadContext("collectible", isCollectible: true);
        collectible.Unloading += context => Console.WriteLine($"unloading {context.Name}");
        Type plugin = collectible.LoadFromStream(new MemoryStream(image)).GetType("Plugin");
        MethodInfo same = typeof(Plugin).GetMethod("Same").MakeGenericMethod(plugin);
        Console.WriteLine($"{plugin.IsCollectible} {typeof(List<>).MakeGenericType(plugin).IsCollectible} {same.IsCollectible} {typeof(Plugin).IsCollectible}");
        collectible.Unload();
        GC.Collect();
        Console.WriteLine($"{Call(plugin.Assembly, "Run")} {same.Invoke(null, [Activator.CreateInstance(plugin)])}");
        Try("load after unload", () => collectible.LoadFromAssemblyPath(Self.Location));
    }

    static void Events()
    {
        AppDomain domain = AppDomain.CurrentDomain;
        domain.AssemblyLoad += (_, e) => { if (e.LoadedAssembly.GetName().Name == "System.Formats.Tar") Console.WriteLine("loaded Tar"); };
        Assembly tar = Assembly.Load("System.Formats.Tar");
        Console.WriteLine($"{Assembly.Load("System.Formats.Tar") == tar} {domain.GetAssemblies().Contains(tar)} {domain.GetAssemblies()[0].GetName().Name}");

        var context = new AssemblyLoadContext("events");
        context.Resolving += (_, name) => { Console.WriteLine($"context resolving {name}"); return null; };
        AssemblyLoadContext.Default.Resolving += (_, name) => { Console.WriteLine($"default resolving {name}"); return name.Name == "Misnamed" ? Self : null; };
        domain.AssemblyResolve += (_, e) =>
        {
            Console.WriteLine($"domain resolving {e.Name} for {e.RequestingAssembly?.GetName().Name}");
            return e.Name.StartsWith("Alias") ? Self : e.Name.StartsWith("Angry") ? throw new FormatException() : null;
        };
        domain.TypeResolve += (_, e) => e.Name == "System.Formats.Tar.TarEntry" ? tar : null;
        domain.ResourceResolve += (_, _) => typeof(object).Assembly;
        Try("unresolved", () => context.LoadFromAssemblyName(new AssemblyName("Absent, Version=2.0.0.0, PublicKeyToken=b03f5f7f11d50a3a")));
        Try("alias", () => Assembly.Load("Alias"));
        Try("misnamed", () => Assembly.Load("Misnamed"));
        Try("handler throws", () => Assembly.Load("Angry"));
        Try("type", () => Type.GetType("System.Formats.Tar.TarEntry"));
        Try("resource", () => Self.GetManifestResourceStream("System.Private.CoreLib.Strings.resources") != null);
    }

    static void Main()
    {
        Describe();
        Copies();
        Events();
    }
}
