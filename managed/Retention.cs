using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Graft;

/// <summary>Finds out why an object, or a load context that was asked to unload, is still alive.</summary>
public static class Retention
{
    /// <summary>
    /// Collects, and describes a shortest chain of references to the target: the root, and then an object a line.
    /// For an AssemblyLoadContext, the chain leads to whatever keeps its assemblies loaded. Other threads are
    /// paused while the heap is searched.
    /// </summary>
    /// <returns>The empty string if the target has died.</returns>
    public static string Explain(WeakReference reference)
    {
        GCHandle weak = Watch(reference ?? throw new ArgumentNullException(nameof(reference)));
        try
        {
            return Describe(GCHandle.ToIntPtr(weak));
        }
        finally
        {
            weak.Free();
        }
    }

    // A method of its own, so that no frame holds the target during the search.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static GCHandle Watch(WeakReference reference) => GCHandle.Alloc(reference.Target, GCHandleType.WeakTrackResurrection);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern string Describe(IntPtr weak);
}
