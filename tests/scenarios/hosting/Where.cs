// Prints the folder that each named assembly comes from, and whether the trusted assemblies agree.
using System;
using System.IO;
using System.Linq;
using System.Reflection;

string[] trusted = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(':');
foreach (string name in args)
{
    string path = Assembly.Load(name).Location;
    string listed = trusted.Single(other => Path.GetFileName(other) == Path.GetFileName(path));
    Console.WriteLine($"{Path.GetFileName(Path.GetDirectoryName(path))} {listed == path}");
}
