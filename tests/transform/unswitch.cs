using System;

static class Cases
{
    static int Sum(Func<int, int> term)
    {
        int sum = 0;
        for (int i = 0; i < 10; i++)
            sum += term(i);
        return sum;
    }
    /*
    */

    static void Main()
    {
        for (int i = 0; i < 50; i++)
            Sum(x => x * x);
    }
}
