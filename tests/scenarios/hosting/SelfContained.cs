// Tells whether its traces have lines, takes the patch that its argument names, and says which library it runs:
// at once, and again for each line of input.
using System;
using System.IO;

try { throw new Exception(); } catch (Exception fault) { Console.WriteLine(fault.StackTrace.Contains(":line")); }
if (args.Length > 0) Graft.HotUpdate.Apply(File.ReadAllBytes(args[0]));
do Console.WriteLine(Part.Edition());
while (Console.ReadLine() != null);
