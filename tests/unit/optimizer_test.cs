using System.Runtime.CompilerServices;

public static class Cases
{
    // optimizer_test.c supplies the body.
    public static int Large(int[] items, int x) => items.Length + x;

    public static int Small(int x) => x < 0 ? -x : 3 * x;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Real(int x) => x;
}

public static class Constants
{
    static readonly int[] Table = new int[7];

    public static int Length() => Table.Length;
}
