static class Cases
{
    static int UnusedCounter(int[] items)
    {
        int sum = 0, count = 0;
        foreach (int item in items)
        {
            sum += item;
            count++;
        }
        return sum;
    }
    /*
    Cases::UnusedCounter(v0 ref)
    b0:
        v1 = move 0
        v2 = move 0
        v3 = length v0 !null
        branch v2 >= v3 -> b2, b1
    b1: weight 7
        v4 = loadelement.i4 v0, v2 +24 *4
        v1 = add v1, v4
        v2 = add v2, 1 !nowrap
        branch v2 < v3 -> b1, b2
    b2:
        return v1
    */

    static void OverwrittenStore(ref int place, int x)
    {
        place = 0;
        place = x;
        place = x + 1;
    }
    /*
    Cases::OverwrittenStore(v0 i8, v1 i4)
    b0:
        store.i4 v0, 0 !null
        v2 = add v1, 1
        store.i4 v0, v2
        return
    */
}
