// Which registers a struct takes, where a fixed buffer or a stated size leaves bytes that no field covers.
using System;
using System.Runtime.InteropServices;

struct NamedPair { public float FixedElementField, Other; }
unsafe struct Floats { public fixed float Items[3]; public int Count; }
[StructLayout(LayoutKind.Sequential, Size = 8)] struct Padded { public int First; }
[StructLayout(LayoutKind.Explicit)] struct Overlaid { [FieldOffset(0)] public Padded Whole; [FieldOffset(4)] public float Part; }
[StructLayout(LayoutKind.Sequential, Size = 4)] struct Empty { }
struct WithEmpty { public float Value; public Empty Rest; }

static class Program
{
    const long Mark = 0x123456789;
    const double RealMark = 1234.5;

    [DllImport("padded_arguments")] static extern int count_registers(NamedPair value, long mark, double realMark);
    [DllImport("padded_arguments")] static extern int count_registers(Floats value, long mark, double realMark);
    [DllImport("padded_arguments")] static extern int count_registers(Overlaid value, long mark, double realMark);
    [DllImport("padded_arguments")] static extern int count_registers(WithEmpty value, long mark, double realMark);

    static void Main()
    {
        Console.WriteLine(count_registers(new NamedPair(), Mark, RealMark));
        Console.WriteLine(count_registers(new Floats(), Mark, RealMark));
        Console.WriteLine(count_registers(new Overlaid(), Mark, RealMark));
        Console.WriteLine(count_registers(new WithEmpty(), Mark, RealMark));
    }
}
