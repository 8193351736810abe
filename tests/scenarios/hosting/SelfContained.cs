// Tells whether its traces have lines, takes the patch that its argument names, and says which library it runs.
using System;
using System.IO;

try { throw new Exception(); } catch (Exception fault) { Console.WriteLine(fault.StackTrace.Contains(":line")); }
if (args.Length > 0) Graft.HotUpdate.Apply(File.ReadAllBytes(args[0]));
Console.WriteLine(Part.Edition());
