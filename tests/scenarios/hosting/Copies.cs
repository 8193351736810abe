// Loads a file into the default context, before or after the app's own assembly of that name, and says which it got.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

string path = args[1];
if (args[0] == "after") Assembly.Load(Path.GetFileNameWithoutExtension(path));
Show(() => Assembly.LoadFrom(path));
Show(() => AssemblyLoadContext.Default.LoadFromStream(File.OpenRead(path)));

static void Show(Func<Assembly> load)
{
    try { Console.WriteLine(Path.GetFileName(Path.GetDirectoryName(load().Location))); }
    catch (FileLoadException) { Console.WriteLine("refused"); }
}
