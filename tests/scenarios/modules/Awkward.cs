// Names and strings that would break the generated C if they were pasted into it, and arithmetic that C leaves
// undefined.
using System;
using System.Runtime.CompilerServices;

static class Größe
{
    public static string 名前<T>() => "*/ \"\\\n\0??/ %s \ud800" + typeof(T).Name;
}

static class @int
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Hide<T>(T value) => value;

    static string Outcome(Func<object> compute)
    {
        try { return compute().ToString(); }
        catch (ArithmeticException error) when (error.Message.Length > 0) { return error.GetType().Name; }
    }

    static unsafe void Main()
    {
        foreach (char c in Größe.名前<string>())
            Console.Write($"{(int)c} ");
        Console.WriteLine($"{Hide(int.MaxValue) + 1} {-Hide(long.MinValue)} {Hide(int.MinValue) * -1}");
        Console.WriteLine($"{Hide(-1) << Hide(33)} {Hide(-8L) >> Hide(-1)} {Hide(1u) >> Hide(32)}");
        Console.WriteLine($"{(int)Hide(1e30)} {(uint)Hide(-1.5f)} {(long)Hide(double.NaN)} {(ulong)Hide(1e30)}");
        Console.WriteLine(Outcome(() => Hide(int.MinValue) / Hide(-1)) + Outcome(() => Hide(1L) % Hide(0L)));
        Console.WriteLine(Outcome(() => checked((byte)Hide(256.0))) + Outcome(() => checked(Hide(0u) - 1)));
        Console.WriteLine(Hide(0.1) * Hide(10.0) - 1);
        byte* bytes = stackalloc byte[Hide(16)];
        *(float*)(bytes + 1) = 1;
        Console.WriteLine($"{*(int*)(bytes + 1)} {(long)((int*)Hide<nint>(0) + 3)}");
    }
}
