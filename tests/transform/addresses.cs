static class Cases
{
    static void Swap(ref int a, ref int b) => (a, b) = (b, a);

    static int Swapped(int a, int b)
    {
        Swap(ref a, ref b);
        return a - b;
    }
    /*
    */
}
