static class Cases
{
    static int Size(int[] items)
    {
        int count = 0;
        bool isMissing = items == null;
        if (!isMissing)
            count = items.Length;
        count = (count * 3 + 1) * (count + 5) / 2;
        return isMissing ? -count : count;
    }
    /*
    Cases::Size(v0 ref)
    b0:
        branch v0 == null -> b2, b1
    b1:
        v1 = length v0
        v2 = mul v1, 3
        v3 = add v2, 1
        v4 = add v1, 5
        v5 = mul v3, v4
        v1 = div v5, 2
        return v1
    b2: weight 0.00391
        return -2
    */

    static void Main()
    {
        for (int i = 0; i < 50; i++)
            Size([i]);
    }
}
