// A fixed buffer is marshalled as any struct of one field and a stated size is, and no field's name matters.
using System;
using System.Runtime.InteropServices;

unsafe struct Flags { public fixed bool Items[6]; }
unsafe struct Numbers { public bool Flag; public fixed int Items[3]; }
[StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)] unsafe struct Name { public bool Flag; public fixed char Items[3]; }
struct NamedFlag { public bool FixedElementField; }
struct NamedPair { public float FixedElementField, Other; }

unsafe struct Floats { public fixed float Items[3]; public int Count; }
[StructLayout(LayoutKind.Sequential, Size = 8)] struct Padded { public int First; }
[StructLayout(LayoutKind.Explicit)] struct Overlaid { [FieldOffset(0)] public Padded Whole; [FieldOffset(4)] public float Part; }
[StructLayout(LayoutKind.Sequential, Size = 4)] struct Empty { }
struct WithEmpty { public float Value; public Empty Rest; }

static unsafe class Program
{
    const long Mark = 0x123456789;
    const double RealMark = 1234.5;

    [DllImport("fixed_buffers")] static extern int count_registers(NamedPair value, long mark, double realMark);
    [DllImport("fixed_buffers")] static extern int count_registers(Floats value, long mark, double realMark);
    [DllImport("fixed_buffers")] static extern int count_registers(Overlaid value, long mark, double realMark);
    [DllImport("fixed_buffers")] static extern int count_registers(WithEmpty value, long mark, double realMark);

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
        Console.WriteLine(count_registers(new NamedPair(), Mark, RealMark));
        Console.WriteLine(count_registers(new Floats(), Mark, RealMark));
        Console.WriteLine(count_registers(new Overlaid(), Mark, RealMark));
        Console.WriteLine(count_registers(new WithEmpty(), Mark, RealMark));
    }
}
