using System;
using System.Collections.Generic;

namespace Graft;

/// <summary>What became of an edit.</summary>
public enum PatchOutcome
{
    /// <summary>The app has it.</summary>
    WentIn,

    /// <summary>A static took its edited initializer.</summary>
    Reinitialized,

    /// <summary>A running method, a delegate, or a suspended iterator or async method keeps its old body.</summary>
    RunsOldCode,

    /// <summary>The app will not show the edit until it is restarted.</summary>
    NoEffect,

    /// <summary>It went in, but what the app had made before may not agree with it.</summary>
    Warning,

    /// <summary>It ruled out the whole patch.</summary>
    Refused,
}

/// <summary>One line of a <see cref="PatchReport"/>.</summary>
public sealed class PatchEntry
{
    readonly string label;

    // The runtime's fields have tabs between them, and no control characters in them.
    internal PatchEntry(string line)
    {
        string[] fields = line.Split('\t');
        Outcome = (PatchOutcome)(fields[0][0] - '0');
        label = fields[1];
        Name = fields[2];
        Symbol = fields[3];
        Reason = fields[4];
    }

    /// <summary>What became of the edit.</summary>
    public PatchOutcome Outcome { get; }

    /// <summary>What it is about, as in the source: "a lambda in Game.Menu.Open". Empty for the patch as a whole.</summary>
    public string Name { get; }

    /// <summary>The same as in the DLL: "Game.Menu/&lt;&gt;c::&lt;Open&gt;b__3_0".</summary>
    public string Symbol { get; }

    /// <summary>What happened and why, for people. The wording may change between versions.</summary>
    public string Reason { get; }

    /// <summary>The outcome, the name and the reason on one line.</summary>
    public override string ToString() => label + Name + (Name.Length > 0 ? ": " : "") + Reason;
}

/// <summary>What became of each edit in a patch.</summary>
public sealed class PatchReport
{
    internal PatchReport(string lines)
    {
        var entries = new List<PatchEntry>();
        foreach (string line in lines.Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries))
        {
            var entry = new PatchEntry(line);
            entries.Add(entry);
            IsApplied &= entry.Outcome != PatchOutcome.Refused;
            IsComplete &= entry.Outcome is PatchOutcome.WentIn or PatchOutcome.Reinitialized or PatchOutcome.Warning;
        }
        Entries = entries;
    }

    // For a patch that never reached the patcher.
    internal static PatchReport Refusing(string reason) =>
        new((int)PatchOutcome.Refused + "\trefused            \t\t\t" + reason.Replace('\t', ' ').Replace('\n', ' '));

    /// <summary>In the order of their outcomes. A patch that was refused has only the refusals.</summary>
    public IReadOnlyList<PatchEntry> Entries { get; }

    /// <summary>False if the patch was refused, and nothing has changed.</summary>
    public bool IsApplied { get; } = true;

    /// <summary>Whether it was applied, every edit took effect, and nothing runs old code.</summary>
    public bool IsComplete { get; } = true;

    /// <summary>A line for each entry, as <c>graft watch</c> prints them.</summary>
    public override string ToString() => string.Join("\n", Entries);
}
