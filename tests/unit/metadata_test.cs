using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: AssemblyVersion("1.2.3.4")]
[assembly: TypeForwardedTo(typeof(Environment))]

namespace Game;

public sealed class TagAttribute<T> : Attribute
{
    public TagAttribute(int number, string? text) { }
}

[StructLayout(LayoutKind.Explicit, Pack = 2, Size = 24)]
public struct Packet
{
    [FieldOffset(0)] public int Kind;
    [FieldOffset(6), MarshalAs(UnmanagedType.U1)] public bool Flag;
}

[Tag<int>(42, "héllo"), Obsolete]
public class Pool<T> : IDisposable where T : class, IComparable<T>
{
    public const long Limit = -5;
    public volatile int Count;
    public T? Last { get; set; }
    public event Action? Emptied;

    public Dictionary<T, U[]>? Convert<U>(ref int first, U[,] second, int third = 7) => null;
    void IDisposable.Dispose() => Emptied?.Invoke();

    public class First { public class Inner { } }
    public class Second { }
}

public class Base { }
public class Derived : Base { public int Size => 1; }

public static unsafe class Code
{
    public static ReadOnlySpan<byte> Data => [1, 2, 3, 4, 5];
    public static string Text() => "a\"\ud800";
    public static int[] Empty() => Array.Empty<int>();
    public static void Pointer(delegate* unmanaged[Cdecl]<byte*, void> callback) { }

    [DllImport("engine", EntryPoint = "draw", SetLastError = true)]
    public static extern void Draw();

    public static int Guarded(Func<int> run)
    {
        try { return run(); }
        catch (ArgumentException) { return 1; }
        catch (Exception e) when (e.HResult == 2) { return 2; }
        finally { run(); }
    }
}
