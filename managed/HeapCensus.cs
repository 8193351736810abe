using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text;

namespace Graft;

/// <summary>The live objects of one type. In the difference of two censuses, the numbers may be negative.</summary>
public readonly struct CensusRow
{
    internal CensusRow(string type, long count, long bytes) => (Type, Count, Bytes) = (type, count, bytes);

    /// <summary>Its name, such as "System.Collections.Generic.List&lt;Game.Enemy&gt;".</summary>
    public string Type { get; }

    /// <summary>How many there are.</summary>
    public long Count { get; }

    /// <summary>What they take in the heap, without the objects that they refer to.</summary>
    public long Bytes { get; }
}

/// <summary>Counts the live objects by type. A census keeps nothing alive, and lies outside the heap.</summary>
public sealed unsafe class HeapCensus
{
    // As graft_census_row and graft_census.
    record struct NativeRow(IntPtr Type, long Count, long Bytes);
    record struct NativeCensus(IntPtr Rows, nint RowCount, long Count, long Bytes);

    readonly IntPtr native;

    HeapCensus(IntPtr native)
    {
        this.native = native != IntPtr.Zero ? native : throw new OutOfMemoryException();
        (_, _, Count, Bytes) = *(NativeCensus*)native;
    }

    /// <summary>Frees the rows.</summary>
    ~HeapCensus() => FreeRows(native);

    /// <summary>The sum of the rows' counts.</summary>
    public long Count { get; }

    /// <summary>The sum of the rows' bytes.</summary>
    public long Bytes { get; }

    /// <summary>Collects, and then pauses the other threads while it counts.</summary>
    public static HeapCensus Take() => new(TakeRows());

    /// <summary>What has been added since the earlier census. Types that have not changed are left out.</summary>
    public HeapCensus Since(HeapCensus earlier)
    {
        if (earlier == null)
            throw new ArgumentNullException(nameof(earlier));
        var difference = new HeapCensus(SubtractRows(native, earlier.native));
        GC.KeepAlive(this);
        GC.KeepAlive(earlier);
        return difference;
    }

    /// <summary>A new list of the types, by falling bytes.</summary>
    public IReadOnlyList<CensusRow> GetRows()
    {
        NativeCensus census = *(NativeCensus*)native;
        var rows = new CensusRow[census.RowCount];
        for (int i = 0; i < rows.Length; i++)
        {
            NativeRow row = ((NativeRow*)census.Rows)[i];
            rows[i] = new CensusRow(TextAt((byte*)row.Type), row.Count, row.Bytes);
        }
        GC.KeepAlive(this);
        return rows;
    }

    /// <summary>
    /// Collects, and finds a live object of the type that a row names, for <see cref="Retention.Explain"/>. Where
    /// most of the type's objects are leaked, this one probably is. The target is null if there is none.
    /// </summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static WeakReference Find(string type)
    {
        if (type == null)
            throw new ArgumentNullException(nameof(type));
        fixed (byte* name = Encoding.UTF8.GetBytes(type + '\0'))
        {
            return new WeakReference(FindObject((IntPtr)name), trackResurrection: true);
        }
    }

    /// <summary>A table with a line for each type.</summary>
    public override string ToString()
    {
        var table = new StringBuilder($"{"Bytes",14} {"Count",11}  Type\n");
        foreach (CensusRow row in GetRows())
        {
            table.Append(FormattableString.Invariant($"{row.Bytes,14:N0} {row.Count,11:N0}  {row.Type}\n"));
        }
        return table.ToString();
    }

    static string TextAt(byte* text)
    {
        int length = 0;
        while (text[length] != 0)
            length++;
        return Encoding.UTF8.GetString(text, length);
    }

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern IntPtr TakeRows();

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern IntPtr SubtractRows(IntPtr later, IntPtr earlier);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern void FreeRows(IntPtr census);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern object? FindObject(IntPtr type);
}
