static class Cases
{
    // The division may throw, so it cannot be hoisted above the loop's test.
    static int Sum(int count, int a, int b)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum += i ^ a / b;
        return sum;
    }
    /*
    Cases::Sum(v0 i4, v1 i4, v2 i4)
    b0:
        v3 = move 0
        branch v0 <= 0 -> b3, b1
    b1: weight 0.875
        v4 = div v1, v2 !divisor
        v3 = move v4
        v5 = move 1
        branch v5 >= v0 -> b3, b2
    b2: weight 6.12
        v6 = xor v5, v4
        v3 = add v3, v6
        v5 = add v5, 1 !nowrap
        branch v5 < v0 -> b2, b3
    b3:
        return v3
    */
}
