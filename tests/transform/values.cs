using System;
using System.Runtime.CompilerServices;

sealed class Node
{
    public int First, Second;
}

sealed class Twin
{
    public int One;
}

static class Cases
{
    static int Algebra(int x, byte y) => (x + 1 + 2) * 1 + (y & 0xFF) / 4;
    /*
    Cases::Algebra(v0 i4, v1 i4)
    b0:
        v2 = add v0, 3
        v3 = shr v1, 2 !unsigned
        v4 = add v2, v3
        return v4
    */

    static int OtherOffset(Node a, Node b)
    {
        a.First = 1;
        b.Second = 2;
        return a.First;
    }
    /*
    Cases::OtherOffset(v0 ref, v1 ref)
    b0:
        store.i4 v0, 1 +16 !null (First)
        store.i4 v1, 2 +20 !null (Second)
        return 1
    */

    // The same offset under another name may be the same memory.
    static int SameOffset(Node a, Node b)
    {
        a.First = 1;
        Unsafe.As<Twin>(b).One = 2;
        return a.First + a.First;
    }
    /*
    Cases::SameOffset(v0 ref, v1 ref)
    b0:
        store.i4 v0, 1 +16 !null (First)
        store.i4 v1, 2 +16 !null (One)
        v2 = load.i4 v0 +16 (First)
        v3 = add v2, v2
        return v3
    */

    static int RangeChecks(ReadOnlySpan<int> items)
    {
        int sum = 0;
        for (int i = 0; i < items.Length; i++)
            sum += items[i];
        return sum;
    }
    /*
    Cases::RangeChecks(v0 System.ReadOnlySpan<System.Int32>)
    b0:
        v1 = get.u8 v0
        v2 = get.i4 v0 +8
        v3 = move 0
        v4 = move 0
        branch v4 >= v2 -> b2, b1
    b1: weight 7
        v5 = index v1, v4 *4 !unsigned
        v6 = load.i4 v5 !null
        v3 = add v3, v6
        v4 = add v4, 1 !nowrap
        branch v4 < v2 -> b1, b2
    b2:
        return v3
    */

    // The second read may see another thread's store, so it is checked again.
    static int ReadAgain(int[] indices, int[] items)
    {
        int index = indices[0];
        if ((uint)index >= (uint)items.Length)
            return 0;
        index *= index;
        return items[indices[0]] + index * index;
    }
    /*
    Cases::ReadAgain(v0 ref, v1 ref)
    b0:
        v2 = loadelement.i4 v0, 0 +24 *4 !null !range
        v3 = length v1 !null
        branch v2 >=u v3 -> b2, b1
    b1: weight 0.5
        v4 = loadelement.i4 v0, 0 +24 *4
        v5 = loadelement.i4 v1, v4 +24 *4 !range
        v2 = mul v2, v2
        v6 = mul v2, v2
        v7 = add v5, v6
        return v7
    b2: weight 0.5
        return 0
    */

    static int Threaded(int a, int b) => a.CompareTo(b) < 0 ? 10 : 20;
    /*
    Cases::Threaded(v0 i4, v1 i4)
    b0:
        branch v0 < v1 -> b4, b1
    b1: weight 0.5
        branch v0 > v1 -> b3, b2
    b2: weight 0.25
        return 20
    b3: weight 0.25
        return 20
    b4: weight 0.5
        return 10
    */

    static int LoadedAndTested(Node[] nodes) => nodes[0] == null ? 0 : nodes[0].First;
    /*
    Cases::LoadedAndTested(v0 ref)
    b0:
        v1 = loadelement.ref v0, 0 +24 *8 !null !range
        branch v1 == null -> b2, b1
    b1: weight 0.875
        v2 = load.i4 v1 +16 (First)
        return v2
    b2: weight 0.125
        return 0
    */

    static int Casts(object item) => item is Node ? ((Node)item).First : 0;
    /*
    Cases::Casts(v0 ref)
    b0:
        v1 = isinstance [Node], v0
        branch v1 == null -> b2, b1
    b1: weight 0.875
        v2 = load.i4 v0 +16 (First)
        return v2
    b2: weight 0.125
        return 0
    */
}
