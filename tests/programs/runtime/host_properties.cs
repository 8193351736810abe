// The properties that .NET's host sets, from which scripting hosts and dependency readers learn where the files are.
using System;
using System.IO;
using System.Linq;

string app = AppContext.BaseDirectory, framework = Path.GetDirectoryName(typeof(object).Assembly.Location) + Path.DirectorySeparatorChar;
string Read(string name) => ((string)AppContext.GetData(name))?.Replace(app, "APP/").Replace(framework, "FRAMEWORK/") ?? "null";

string[] trusted = Read("TRUSTED_PLATFORM_ASSEMBLIES").Split(Path.PathSeparator);
Console.WriteLine(string.Join(' ', trusted.Distinct().Order(StringComparer.Ordinal)));
foreach (string name in new[] { "NATIVE_DLL_SEARCH_DIRECTORIES", "PLATFORM_RESOURCE_ROOTS", "PROBING_DIRECTORIES", "STARTUP_HOOKS", "APP_PATHS" })
    Console.WriteLine($"{name} = {Read(name).Replace(Path.PathSeparator, ':')}");
string[] manifests = Read("APP_CONTEXT_DEPS_FILES").Split(';');
Console.WriteLine($"{manifests[0]} {string.Join(';', manifests[1..]) == Read("FX_DEPS_FILE")}");
Console.WriteLine(Equals(AppDomain.CurrentDomain.GetData("PLATFORM_RESOURCE_ROOTS"), AppContext.GetData("PLATFORM_RESOURCE_ROOTS")));

AppContext.SetData("TRUSTED_PLATFORM_ASSEMBLIES", "mine");
AppContext.SetData("FX_DEPS_FILE", null);
Console.WriteLine($"{Read("TRUSTED_PLATFORM_ASSEMBLIES")} {Read("FX_DEPS_FILE")} {Read("trusted_platform_assemblies")}");
