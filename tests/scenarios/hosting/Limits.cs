// What the program is told that it may use. With an argument, it also fills the heap.
using System;
using System.Collections.Generic;

GCMemoryInfo info = GC.GetGCMemoryInfo();
Console.WriteLine($"{Environment.ProcessorCount} {info.TotalAvailableMemoryBytes >> 20} {info.HighMemoryLoadThresholdBytes >> 20}");
if (args.Length == 0) return;
var kept = new List<byte[]>();
try { while (kept.Count < 200) kept.Add(new byte[1 << 20]); }
catch (OutOfMemoryException) { Console.WriteLine($"full {kept.Count < info.TotalAvailableMemoryBytes >> 20}"); }
