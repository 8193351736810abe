static class Cases
{
    static bool IsOnBoard(int x) => x >= 0 && x < 8;
    /*
    */

    static int NothingThrows(int x)
    {
        try { return x + 1; }
        catch (System.Exception) { return 0; }
    }
    /*
    */
}
