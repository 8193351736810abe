using System;

static class Cases
{
    static int Using(int[] items, IDisposable resource)
    {
        using (resource)
            return items[0];
    }
    /*
    Cases::Using(v0 ref, v1 ref)
    r0: cleanup -> b5
    b0:
        jump -> b1
    b1: in r0
        v2 = loadelement.i4 v0, 0 +24 *4 !null !range
        jump -> b2
    b2:
        branch v1 == null -> b4, b3
    b3: weight 0.875
        callvirtual [System.IDisposable::Dispose], v1
        return v2
    b4: weight 0.125
        return v2
    b5: cold
        v3 = caught
        v4 = caughttarget
        branch v1 != null -> b7, b6
    b6: cold
        resume v3, v4
    b7: cold
        callvirtual [System.IDisposable::Dispose], v1
        jump -> b6
    */
}
