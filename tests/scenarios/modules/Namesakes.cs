// Classes that do not change, but share a name with another or take over its number.
using System;
using System.Runtime.CompilerServices;

namespace Lists
{
    static class Node
    {
        public class Cursor { public int Row = 1, Column = 2; }
    }
}

namespace Trees
{
    static class Node
    {
        public class Cursor { public int Column = 3, Row = 4; }
    }
}

static class Namesakes
{
#if V2
    public static void Added() { }
#endif

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int> Subtract(int first, int second) => () => first - second;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int> Divide(int second, int first) => () => second / first;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Rows(Lists.Node.Cursor list, Trees.Node.Cursor tree) => 10 * list.Row + tree.Row;

    static void Main()
    {
        Console.WriteLine(Subtract(9, 2)() * Divide(8, 4)());
        Console.WriteLine(Rows(new(), new()));
    }
}
