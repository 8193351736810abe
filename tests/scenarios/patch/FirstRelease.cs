// Calls the runtime as Graft.Runtime.dll 0.1.0 does. Usage: FirstRelease.dll LATER.dll...
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Console.WriteLine(Build());
foreach (string path in args)
{
    var parts = GCHandle.Alloc(new object[] { File.ReadAllBytes(path), null, null });
    IntPtr reasons = Graft.HotUpdate.ApplyParts(GCHandle.ToIntPtr(parts));
    Console.WriteLine($"{(reasons == 0 ? "applied " : GCHandle.FromIntPtr(reasons).Target)}{Build()}");
}

partial class Program
{
#if V2
    static int Build() => 2;
#else
    static int Build() => 1;
#endif
}

struct Cell
{
#if BAD
    public int Height;
#endif
}

namespace Graft
{
    static class HotUpdate
    {
        [MethodImpl(MethodImplOptions.InternalCall)]
        public static extern IntPtr ApplyParts(IntPtr parts);
    }
}
