static class Cases
{
    static int Digits(uint x)
    {
        int digits = 0;
        for (; x != 0; x /= 10)
        {
            if (x == 13)
                throw null;
            digits++;
        }
        return digits;
    }
    /*
    */
}
