using System.Runtime.CompilerServices;

static class Cases
{
    static int Twice(int x) => 2 * x;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Real(int x) => x;

    // A patch may arrive during any real call, but only the second is followed by inlined code.
    static int OneGuard(int x) => Real(Twice(Real(Real(x))));
    /*
    */
}
