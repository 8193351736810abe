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
        branch v0 <= 0 -> b4, b1
    b1: weight 0.875
        v3 = div v1, v2 !divisor
        v4 = move v3
        v5 = move 1
        branch v5 >= v0 -> b3, b2
    b2: weight 6.12
        v6 = xor v5, v3
        v4 = add v4, v6
        v5 = add v5, 1 !nowrap
        branch v5 < v0 -> b2, b3
    b3: weight 0.875
        return v4
    b4: weight 0.125
        v4 = move 0
        return v4
    */
}
