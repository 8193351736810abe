// Prints how the pages of generated code are mapped.
using System;
using System.IO;
using System.Linq;

string[] maps = File.ReadAllLines("/proc/self/maps");
var views = maps.Where(line => line.Contains("graft-code")).Select(line => line.Split(' ')[1]);
int both = maps.Count(line => line.Split(' ')[1].StartsWith("rwx"));
Console.WriteLine($"{string.Join(' ', views.Distinct().Order(StringComparer.Ordinal))}, and {both} with both");
