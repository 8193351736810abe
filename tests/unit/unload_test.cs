using System;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

public unsafe class Mod
{
    static int calls;

    public static int Count() => ++calls;
    public static object Make() => new Mod();
    public static void Fail() => throw new InvalidOperationException();
    public static void UnloadItself() => Context.Unload();
    public static void ThrowOnUnloading() => Context.Unloading += _ => throw new TimeoutException();
    public static nint Callback() => (nint)(delegate* unmanaged<int>)&Seven;

    static AssemblyLoadContext Context => AssemblyLoadContext.GetLoadContext(typeof(Mod).Assembly);

    [UnmanagedCallersOnly]
    static int Seven() => 7;
}
