sealed class Counter
{
    public int Value;
}

static class Cases
{
    static int AfterJoin(Counter counter, int x)
    {
        if (x > 0)
            counter.Value = x;
        else
            counter.Value++;
        return counter.Value * 3;
    }
    /*
    */
}
