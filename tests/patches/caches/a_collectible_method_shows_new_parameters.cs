// Reflection keeps the instances of a collectible assembly's generic methods in a table of their own.
// interpreted: only
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

Assembly copy = new AssemblyLoadContext("copy", isCollectible: true).LoadFromAssemblyPath(typeof(Pool).Assembly.Location);
Test.Expect("1", Size);
Graft.HotUpdate.Apply(new Graft.Patch(File.ReadAllBytes(args[0]), target: copy));
Test.Expect("2", Size);

object Size() => copy.GetType("Pool").GetMethod("Rent").MakeGenericMethod(typeof(string)).GetParameters()[0].DefaultValue;

static class Pool
{
#if V2
    public static void Rent<T>(int size = 2) { }
#else
    public static void Rent<T>(int size = 1) { }
#endif
}
