using System.Runtime.CompilerServices;

static class Cases
{
    static int Twice(int x) => 2 * x;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Real(int x) => x;

    // A patch may arrive during any real call, but only the second is followed by inlined code.
    static int OneGuard(int x) => Real(Twice(Real(Real(x))));
    /*
    Cases::OneGuard(v0 i4)
    b0:
        v1 = call [Cases::Real], v0
        v2 = call [Cases::Real], v1
        branchreplaced -> b2, b1
    b1:
        v3 = mul v2, 2
        v4 = call [Cases::Real], v3
        return v4
    b2: fallback
        v5 = call [Cases::Twice], v2
        v4 = call [Cases::Real], v5
        return v4
    */
}
