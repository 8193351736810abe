// On Graft: takes the named programs in a folder from build to build by patching them.
using System.IO;
using System.Reflection;
using Graft;

foreach (string name in args[1..])
    new Patched(args[0], name).Run();

sealed class Patched(string folder, string name) : Player(folder, name)
{
    protected override Assembly Load() => Assembly.LoadFrom(PathOf(0));

    protected override void Advance(int build)
    {
        PatchReport report = HotUpdate.TryApply(File.ReadAllBytes(PathOf(build)));
        Print("round", report.IsApplied ? "applied" : "refused");
        foreach (PatchEntry entry in report.Entries)
            Print("entry", entry.Outcome.ToString(), entry.Name, entry.Reason);
    }
}
