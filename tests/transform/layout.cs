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
    Cases::Digits(v0 i4)
    b0:
        v1 = move 0
        branch v0 == 0 -> b3, b1
    b1: weight 7
        branch v0 == 13 -> b4, b2
    b2: weight 7
        v1 = add v1, 1
        v0 = div v0, 10 !unsigned
        branch v0 != 0 -> b1, b3
    b3:
        return v1
    b4: cold
        throw null
    */
}
