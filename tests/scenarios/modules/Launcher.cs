// Runs two programs from their bytes: one in a collectible context, and then one that stays.
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

var passing = new AssemblyLoadContext("passing", isCollectible: true);
passing.LoadFromStream(File.OpenRead(args[0])).EntryPoint.Invoke(null, null);
Assembly.Load(File.ReadAllBytes(args[1])).EntryPoint.Invoke(null, null);
System.GC.KeepAlive(passing); // So that its methods are still listed at exit.
