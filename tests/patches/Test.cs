// What the programs in the folders beside this file share.
using System;
using System.Collections.Generic;
using System.IO;
using Graft;

static class Test
{
    // Of the latest patch.
    public static PatchReport Report;

    public static void Patch(string path)
    {
        TryPatch(path);
        if (!Report.IsApplied) throw new InvalidOperationException($"The patch was refused:\n{Report}");
    }

    public static void TryPatch(string path) => Report = HotUpdate.TryApply(File.ReadAllBytes(path));

    // The report has just these names with that outcome, in any order.
    public static void ExpectReported(PatchOutcome outcome, params string[] names)
    {
        var actual = new HashSet<string>();
        foreach (PatchEntry entry in Report.Entries)
            if (entry.Outcome == outcome) actual.Add(entry.Name);
        Console.WriteLine(actual.SetEquals(names) ? "ok" : $"BAD: expected {outcome} for '{string.Join("', '", names)}' in:\n{Report}");
    }

    // What `run` throws counts as the name of its type.
    public static void Expect(string expected, Func<object> run)
    {
        string actual;
        try
        {
            actual = $"{run()}";
        }
        catch (Exception e)
        {
            actual = e.GetType().Name;
        }
        Console.WriteLine(actual == expected ? "ok" : $"BAD: expected '{expected}', got '{actual}'");
    }
}
