using System;

static class Cases
{
    static int Closure(int scale)
    {
        Func<int, int> times = x => x * scale;
        return times(3) + times(4);
    }
    /*
    Cases::Closure(v0 i4)
    b0:
        v1 = mul v0, 3
        v2 = mul v0, 4
        v3 = add v1, v2
        return v3
    */
}
