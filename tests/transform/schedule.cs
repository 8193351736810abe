sealed class Node
{
    int value = 1;

    public int Value => value;
}

static class Cases
{
    static int MergedNullCheck(Node node) => node.Value;
    /*
    Cases::MergedNullCheck(v0 ref)
    b0:
        v1 = load.i4 v0 +16 !null (value)
        return v1
    */

    static int PostIncrement(int[] items, int i)
    {
        while (items[i++] != 0)
        {
        }
        return i;
    }
    /*
    Cases::PostIncrement(v0 ref, v1 i4)
    b0:
        jump -> b1
    b1: weight 8
        v2 = loadelement.i4 v0, v1 +24 *4 !null !range
        v1 = add v1, 1
        branch v2 != 0 -> b1, b2
    b2:
        return v1
    */

    static int Sunk(int a, int b)
    {
        int product = a * b;
        return a > 0 ? product : b;
    }
    /*
    Cases::Sunk(v0 i4, v1 i4)
    b0:
        branch v0 <= 0 -> b2, b1
    b1: weight 0.5
        v2 = mul v0, v1
        return v2
    b2: weight 0.5
        return v1
    */
}
