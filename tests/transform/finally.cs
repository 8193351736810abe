static class Cases
{
    static int Locked(int[] items, ref int depth)
    {
        try { return items[0]; }
        finally { depth--; }
    }
    /*
    */
}
