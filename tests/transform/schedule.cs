sealed class Node
{
    int value = 1;

    public int Value => value;
}

static class Cases
{
    static int MergedNullCheck(Node node) => node.Value;
    /*
    */

    static int PostIncrement(int[] items, int i)
    {
        while (items[i++] != 0)
        {
        }
        return i;
    }
    /*
    */

    static int Sunk(int a, int b)
    {
        int product = a * b;
        return a > 0 ? product : b;
    }
    /*
    */
}
