// TryApply returns the refusal that Apply throws, and neither lists the edits that would have gone in.
using System.IO;
using Graft;

Test.TryPatch(args[0]);
Test.ExpectReported(PatchOutcome.Refused, "Map.Cell");
Test.Expect("1 False False 1", () => $"{Test.Report.Entries.Count} {Test.Report.IsApplied} {Test.Report.IsComplete} {Map.Size()}");
try
{
    HotUpdate.Apply(File.ReadAllBytes(args[0]));
    Test.Expect("a refusal", () => "none");
}
catch (HotUpdateException refusal)
{
    Test.Expect(Test.Report.ToString(), () => refusal.Report);
    Test.Expect("Map/Cell: the struct's fields or layout changed", () => string.Join('|', refusal.Reasons));
}

static class Map
{
#if V2
    public struct Cell { public int Height, Water; }
    public static int Size() => 2;
#else
    public struct Cell { public int Height; }
    public static int Size() => 1;
#endif
}
