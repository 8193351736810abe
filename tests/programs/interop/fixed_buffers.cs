// A fixed buffer is marshalled as any struct of one field and a stated size is, and no field's name matters.
using System;
using System.Runtime.InteropServices;

unsafe struct Flags { public fixed bool Items[6]; }
unsafe struct Numbers { public bool Flag; public fixed int Items[3]; }
[StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)] unsafe struct Name { public bool Flag; public fixed char Items[3]; }
struct NamedFlag { public bool FixedElementField; }
struct NamedPair { public float FixedElementField, Other; }

static unsafe class Program
{
    static void ShowBytes<T>() where T : unmanaged
    {
        T value = default;
        for (int i = 0; i < sizeof(T); i++) ((byte*)&value)[i] = (byte)(i + 1);
        var bytes = new byte[Marshal.SizeOf<T>()];
        fixed (byte* start = bytes) Marshal.StructureToPtr(value, (nint)start, false);
        Console.WriteLine($"{typeof(T)} {Convert.ToHexString(bytes)}");
    }

    static void Main()
    {
        ShowBytes<Flags>();
        ShowBytes<Numbers>();
        ShowBytes<Name>();
        ShowBytes<NamedFlag>();
        ShowBytes<NamedPair>();
    }
}
