sealed class Counter
{
    public int Value;
}

static class Cases
{
    static int AfterJoin(Counter counter, int x)
    {
        if (x > 0)
            counter.Value = x;
        else
            counter.Value++;
        return counter.Value * 3;
    }
    /*
    Cases::AfterJoin(v0 ref, v1 i4)
    b0:
        branch v1 > 0 -> b2, b1
    b1: weight 0.5
        v1 = load.i4 v0 +16 !null (Value)
        v1 = add v1, 1
        store.i4 v0, v1 +16 (Value)
        v2 = mul v1, 3
        return v2
    b2: weight 0.5
        store.i4 v0, v1 +16 !null (Value)
        v2 = mul v1, 3
        return v2
    */
}
