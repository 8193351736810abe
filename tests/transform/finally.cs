static class Cases
{
    static int Locked(int[] items, ref int depth)
    {
        try { return items[0]; }
        finally { depth--; }
    }
    /*
    Cases::Locked(v0 ref, v1 i8)
    r0: cleanup -> b3
    b0:
        jump -> b1
    b1: in r0
        v2 = loadelement.i4 v0, 0 +24 *4 !null !range
        jump -> b2
    b2:
        v3 = load.i4 v1 !null
        v4 = add v3, -1
        store.i4 v1, v4
        return v2
    b3: cold
        v5 = caught
        v6 = caughttarget
        v3 = load.i4 v1 !null
        v4 = add v3, -1
        store.i4 v1, v4
        resume v5, v6
    */
}
