static class Cases
{
    static int OnBoard(int x) => x >= 0 && x < 8 ? x : -1;
    /*
    Cases::OnBoard(v0 i4)
    b0:
        branch v0 <u 8 -> b2, b1
    b1: weight 0.75
        return -1
    b2: weight 0.25
        return v0
    */

    static int NothingThrows(int x)
    {
        try { return x + 1; }
        catch (System.Exception) { return 0; }
    }
    /*
    Cases::NothingThrows(v0 i4)
    b0:
        v1 = add v0, 1
        return v1
    */
}
