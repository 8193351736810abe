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
    */
}
