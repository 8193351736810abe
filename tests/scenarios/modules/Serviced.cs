// Code with a copy of something from the class library in it: inlined IL, constant data or a field's offset.
using System;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Serviced
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int InlinedCode(TimeSpan span) => span.Days;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ConstantData(int month) => DateTime.DaysInMonth(2023, month);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static float FieldOffset(ref Matrix3x2 matrix) => matrix.M31;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Untouched(int count) => string.Join("+", Enumerable.Range(1, count).Select(x => x * x));

    [DllImport("nowhere")]
    static extern void Marshalled(
        [MarshalAs(UnmanagedType.CustomMarshaler, MarshalType = "Game.Packer", MarshalCookie = "tight")] object item,
        [MarshalAs(UnmanagedType.LPArray, SizeConst = 32)] int[] numbers);

    static void Main()
    {
        float[] cells = [1, 2, 3, 4, 5, 6];
        Console.WriteLine(InlinedCode(new TimeSpan(6 * TimeSpan.TicksPerDay)));
        Console.WriteLine(ConstantData(2));
        Console.WriteLine(FieldOffset(ref Unsafe.As<float, Matrix3x2>(ref cells[0])));
        Console.WriteLine(Untouched(3));
        var method = typeof(Serviced).GetMethod(nameof(Marshalled), BindingFlags.Static | BindingFlags.NonPublic);
        foreach (var parameter in method.GetParameters())
        {
            var how = parameter.GetCustomAttribute<MarshalAsAttribute>();
            Console.WriteLine($"{how.Value} [{how.MarshalType}] [{how.MarshalCookie}] {how.SizeConst}");
        }
    }
}
