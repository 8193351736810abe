// Prints where an AssemblyDependencyResolver finds each of the files that tests/e2e/plugins.py lays out.
using System;
using System.Reflection;
using System.Runtime.Loader;

AssemblyDependencyResolver resolver;
try
{
    resolver = new AssemblyDependencyResolver(args[0]);
}
catch (InvalidOperationException failure)
{
    Console.WriteLine($"refused, by name: {failure.Message.Contains(args[0])}");
    return;
}
foreach (string name in new[] { "Mod", "Portable", "Specific", "Contract", "Lost", "Caf\u00e9", "Mod.resources, Culture=sv" })
    Console.WriteLine($"{name}: {resolver.ResolveAssemblyToPath(new AssemblyName(name))}");
foreach (string name in new[] { "physics", "beside", "windows" })
    Console.WriteLine($"{name}: {resolver.ResolveUnmanagedDllToPath(name)}");
