static class Cases
{
    static int Sum(int[] items, int a, int b)
    {
        int sum = 0;
        for (int i = 0; i < items.Length; i++)
        {
            if (items[i] > 0)
                sum += a * b;
        }
        return sum;
    }
    /*
    Cases::Sum(v0 ref, v1 i4, v2 i4)
    b0:
        v3 = move 0
        v4 = move 0
        v5 = length v0 !null
        v6 = mul v1, v2
        branch v4 >= v5 -> b3, b1
    b1: weight 7
        v7 = loadelement.i4 v0, v4 +24 *4
        branch v7 > 0 -> b4, b2
    b2: weight 3.5
        v4 = add v4, 1 !nowrap
        branch v4 < v5 -> b1, b3
    b3:
        return v3
    b4: weight 3.5
        v3 = add v3, v6
        v4 = add v4, 1 !nowrap
        branch v4 < v5 -> b1, b3
    */
}
