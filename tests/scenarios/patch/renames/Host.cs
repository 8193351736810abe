// Usage: Host.dll PATCH..., each of which is the paths of some DLLs with commas between them.
using System;
using System.IO;
using System.Linq;
using Graft;

var arena = new Arena();
arena.Fill();
foreach (string patch in args)
{
    PatchReport report = HotUpdate.TryApply([.. patch.Split(',').Select(path => new Patch(File.ReadAllBytes(path)))]);
    Console.WriteLine(report.Entries.All(entry => entry.Outcome == PatchOutcome.WentIn) ? arena.Fight() : report.ToString());
}
