using System;

static class Cases
{
    static int Closure(int scale)
    {
        Func<int, int> times = x => x * scale;
        return times(3) + times(4);
    }
    /*
    */
}
