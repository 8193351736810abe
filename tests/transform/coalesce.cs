static class Cases
{
    static int Add(int a, int b) => a + b;

    static int Triangle(int n)
    {
        int sum = 0;
        for (; n > 0; n = Add(n, -1))
            sum = Add(sum, n);
        return sum;
    }
    /*
    Cases::Triangle(v0 i4)
    b0:
        v1 = move 0
        branch v0 <= 0 -> b2, b1
    b1: weight 7
        v1 = add v1, v0
        v0 = add v0, -1 !nowrap
        branch v0 > 0 -> b1, b2
    b2:
        return v1
    */
}
