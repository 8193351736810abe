using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: System.Reflection.Metadata.MetadataUpdateHandler(typeof(Graft.HotUpdate))]

namespace Graft;

/// <summary>Makes the running app into a later build of itself, with the state that it had.</summary>
public static class HotUpdate
{
    /// <summary>
    /// Raised after every patch, whoever applied it, on the thread that did. Reflection's caches and those of
    /// MetadataUpdateHandlers have been cleared by then. What a handler throws is logged.
    /// </summary>
    public static event EventHandler<PatchAppliedEventArgs>? Applied;

    /// <summary>Applies a rebuilt DLL to the loaded assembly of the same name.</summary>
    /// <exception cref="HotUpdateException">The patch was refused, and nothing has changed.</exception>
    public static void Apply(byte[] assembly) => Apply(new Patch(assembly));

    /// <summary>The same, with the DLL's portable PDB for the line numbers of stack traces.</summary>
    /// <exception cref="HotUpdateException">The patch was refused, and nothing has changed.</exception>
    public static void Apply(byte[] assembly, byte[]? symbols) => Apply(new Patch(assembly, symbols));

    /// <summary>Applies several DLLs at the same instant, or none. One that the app lacks is loaded.</summary>
    /// <exception cref="HotUpdateException">The patch was refused, and nothing has changed.</exception>
    public static void Apply(params Patch[] patches)
    {
        PatchReport report = TryApply(patches);
        if (!report.IsApplied)
            throw new HotUpdateException(report);
    }

    /// <summary>As <see cref="Apply(byte[], byte[])"/>, but tells what became of each edit. A refusal is not thrown.</summary>
    public static PatchReport TryApply(byte[] assembly, byte[]? symbols = null) => TryApply(new Patch(assembly, symbols));

    /// <summary>As <see cref="Apply(Patch[])"/>, but tells what became of each edit. A refusal is not thrown.</summary>
    public static PatchReport TryApply(params Patch[] patches)
    {
        if (patches == null)
            throw new ArgumentNullException(nameof(patches));
        // The runtime reads three objects for each DLL, from a copy that no other thread can change.
        var parts = new object?[3 * patches.Length];
        for (int i = 0; i < patches.Length; i++)
        {
            Patch patch = patches[i] ?? throw new ArgumentNullException(nameof(patches));
            parts[3 * i] = patch.Assembly;
            parts[3 * i + 1] = patch.Symbols;
            parts[3 * i + 2] = patch.Target;
        }
        GCHandle handle = GCHandle.Alloc(parts);
        try
        {
            return Read(ApplyAndReport(GCHandle.ToIntPtr(handle)));
        }
        finally
        {
            handle.Free();
        }
    }

    static PatchReport Read(IntPtr report)
    {
        GCHandle handle = GCHandle.FromIntPtr(report);
        var lines = (string)handle.Target!;
        handle.Free();
        return new PatchReport(lines);
    }

    // Each returns a handle of a report's lines.
    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern IntPtr ApplyAndReport(IntPtr parts);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern IntPtr ReportCurrent();

    // The runtime calls this, as it does any MetadataUpdateHandler's.
    internal static void UpdateApplication(Type[] types) =>
        Applied?.Invoke(null, new PatchAppliedEventArgs(types, Read(ReportCurrent())));
}

/// <summary>One rebuilt DLL.</summary>
public sealed class Patch
{
    /// <param name="assembly">The DLL's bytes.</param>
    /// <param name="symbols">Its portable PDB, if that is not embedded.</param>
    /// <param name="target">The assembly to patch, if several load contexts have one of that name.</param>
    public Patch(byte[] assembly, byte[]? symbols = null, Assembly? target = null)
    {
        Assembly = assembly ?? throw new ArgumentNullException(nameof(assembly));
        Symbols = symbols;
        Target = target;
    }

    internal byte[] Assembly { get; }
    internal byte[]? Symbols { get; }
    internal Assembly? Target { get; }
}

/// <summary>Tells of a patch that has gone in.</summary>
public sealed class PatchAppliedEventArgs : EventArgs
{
    internal PatchAppliedEventArgs(Type[] changedTypes, PatchReport report)
    {
        ChangedTypes = changedTypes;
        Report = report;
    }

    /// <summary>What became of each edit.</summary>
    public PatchReport Report { get; }

    /// <summary>The types that were added, or in which anything changed. A generic one is its definition.</summary>
    public IReadOnlyList<Type> ChangedTypes { get; }
}

/// <summary>A patch was refused. The app runs on as it was.</summary>
public sealed class HotUpdateException : Exception
{
    internal HotUpdateException(PatchReport report)
        : this(report, ReasonsIn(report))
    {
    }

    HotUpdateException(PatchReport report, string[] reasons)
        : base("The patch was refused:\n  " + string.Join("\n  ", reasons))
    {
        Report = report;
        Reasons = reasons;
    }

    static string[] ReasonsIn(PatchReport report)
    {
        var reasons = new string[report.Entries.Count];
        for (int i = 0; i < reasons.Length; i++)
        {
            PatchEntry entry = report.Entries[i];
            reasons[i] = entry.Symbol.Length > 0 ? entry.Symbol + ": " + entry.Reason : entry.Reason;
        }
        return reasons;
    }

    /// <summary>The refusals, with the names that they have in the source.</summary>
    public PatchReport Report { get; }

    /// <summary>Every reason, each with the type or member that it is about.</summary>
    public IReadOnlyList<string> Reasons { get; }
}
