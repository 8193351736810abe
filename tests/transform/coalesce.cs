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
    */
}
