static class Cases
{
    static void Swap(ref int a, ref int b) => (a, b) = (b, a);

    static int Swapped(int a, int b)
    {
        Swap(ref a, ref b);
        return a - b;
    }
    /*
    Cases::Swapped(v0 i4, v1 i4)
    b0:
        v2 = sub v1, v0
        return v2
    */
}
