// The order in which a missing assembly is asked for, what is remembered, and types that cannot be loaded.
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

class Context(string name, Func<AssemblyName, byte[]> find = null) : AssemblyLoadContext(name)
{
    protected override Assembly Load(AssemblyName wanted)
    {
        if (!wanted.Name.StartsWith("Part")) return null;
        Console.WriteLine($"  {Name}.Load {wanted}");
        return find?.Invoke(wanted) is byte[] bytes ? Add(bytes) : null;
    }

    public Assembly Add(byte[] bytes) => LoadFromStream(new MemoryStream(bytes));
}

static class Program
{
    static byte[] Build(string name, Action<ModuleBuilder> fill)
    {
        var builder = new PersistedAssemblyBuilder(new AssemblyName(name), typeof(object).Assembly);
        fill(builder.DefineDynamicModule("Module"));
        var bytes = new MemoryStream();
        builder.Save(bytes);
        return bytes.ToArray();
    }

    static byte[] Part(string version, string type = "Base", TypeAttributes attributes = 0) =>
        Build($"Part, Version={version}", module => module.DefineType(type, TypeAttributes.Public | attributes).CreateType());

    static void Try(string title, Func<object> action)
    {
        Console.WriteLine(title);
        try { Console.WriteLine($"  {action()}"); }
        catch (Exception thrown) { Console.WriteLine($"  {thrown.GetType().Name}"); }
    }

    static void Main()
    {
        Type parent = new Context("build").Add(Part("2.0.0.0")).GetType("Base");
        byte[] user = Build("User", module => module.DefineType("Derived", TypeAttributes.Public, parent).CreateType());
        object Use(Context context) => context.Add(user).GetType("Derived", true).BaseType.Assembly.GetName().Version;

        Try("missing", () => Use(new("empty")));
        Try("newer", () => Use(new("newer", _ => Part("3.0.0.0"))));
        Try("type is gone", () => Use(new("renamed", _ => Part("2.0.0.0", "Other"))));
        Try("type is sealed", () => Use(new("sealed", _ => Part("2.0.0.0", attributes: TypeAttributes.Sealed))));
        Try("twice", () =>
        {
            var context = new Context("twice");
            context.Add(Part("1.0.0.0"));
            return context.Add(Part("2.0.0.0"));
        });

        AssemblyLoadContext.Default.Resolving += (_, name) =>
        {
            Console.WriteLine($"  Default.Resolving {name.Name}");
            return null;
        };
        AppDomain.CurrentDomain.AssemblyResolve += (_, arguments) =>
        {
            Console.WriteLine($"  AssemblyResolve {arguments.Name} for {arguments.RequestingAssembly?.GetName().Name}");
            return arguments.Name.StartsWith("Part") ? Assembly.Load(Part("2.1.0.0")) : null;
        };
        AppDomain.CurrentDomain.AssemblyLoad += (_, arguments) =>
        {
            if (arguments.LoadedAssembly.GetName().Name == "Part") Console.WriteLine("  AssemblyLoad");
        };
        var listening = new Context("listening");
        listening.Resolving += (_, name) =>
        {
            Console.WriteLine($"  listening.Resolving {name.Name}");
            return null;
        };
        Try("events", () => Use(listening));
        Try("asked again", () => Assembly.Load("Part") == Assembly.Load("Part"));
        Try("nobody has it", () => Assembly.Load("Absent, Version=1.2.3.4"));
        Try("facade", () => Type.GetType("System.Collections.Generic.List`1+Enumerator, NETSTANDARD", true));
    }
}
