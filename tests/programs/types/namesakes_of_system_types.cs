// A class whose base is a library's own System.ValueType, Enum or MulticastDelegate is an ordinary class.
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

string[] names = ["ValueType", "Enum", "MulticastDelegate"];
Assembly bases = Build("Bases", (module, name) => module.DefineType("System." + name, TypeAttributes.Public));
Assembly heirs = Build("Heirs", (module, name) => module.DefineType(name + "Heir", TypeAttributes.Public, bases.GetType("System." + name)));
foreach (Type type in heirs.GetTypes())
    Console.WriteLine($"{Activator.CreateInstance(type)} {type.IsValueType} {type.IsEnum} {type.BaseType.Assembly == bases}");

Assembly Build(string assemblyName, Func<ModuleBuilder, string, TypeBuilder> define)
{
    var builder = new PersistedAssemblyBuilder(new AssemblyName(assemblyName), typeof(object).Assembly);
    ModuleBuilder module = builder.DefineDynamicModule(assemblyName);
    foreach (string name in names) define(module, name).CreateType();
    var stream = new MemoryStream();
    builder.Save(stream);
    stream.Position = 0;
    return AssemblyLoadContext.Default.LoadFromStream(stream);
}
