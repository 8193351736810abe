using System.Collections.Generic;
using System.Runtime.CompilerServices;

abstract class Shape
{
    public abstract int Sides { get; }
}

sealed class Square : Shape
{
    public override int Sides => 4;
}

static class Cases
{
    static int Twice(int x) => 2 * x;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Kept(int x) => x;

    static int HonoursNoInlining(int x) => Kept(Twice(x));
    /*
    */

    static int KnownClass()
    {
        Shape shape = new Square();
        return shape.Sides;
    }
    /*
    */

    static int FromTheFramework(List<int> list) => list[3];
    /*
    */
}
