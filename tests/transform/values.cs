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
    */

    static int OtherOffset(Node a, Node b)
    {
        a.First = 1;
        b.Second = 2;
        return a.First;
    }
    /*
    */

    // The same offset under another name may be the same memory.
    static int SameOffset(Node a, Node b)
    {
        a.First = 1;
        Unsafe.As<Twin>(b).One = 2;
        return a.First + a.First;
    }
    /*
    */

    static int RangeChecks(ReadOnlySpan<int> items)
    {
        int sum = 0;
        for (int i = 0; i < items.Length; i++)
            sum += items[i];
        return sum;
    }
    /*
    */

    static int Threaded(int a, int b) => a.CompareTo(b) < 0 ? 10 : 20;
    /*
    */

    static int Casts(object item) => item is Node ? ((Node)item).First : 0;
    /*
    */
}
