static class Cases
{
    static int UnusedCounter(int[] items)
    {
        int sum = 0, count = 0;
        foreach (int item in items)
        {
            sum += item;
            count++;
        }
        return sum;
    }
    /*
    */

    static void OverwrittenStore(ref int place, int x)
    {
        place = 0;
        place = x;
        place = x + 1;
    }
    /*
    */
}
