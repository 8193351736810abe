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
    */
}
