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
    Cases::HonoursNoInlining(v0 i4)
    b0:
        v1 = mul v0, 2
        v2 = call [Cases::Kept], v1
        return v2
    */

    static int KnownClass()
    {
        Shape shape = new Square();
        return shape.Sides;
    }
    /*
    Cases::KnownClass()
    b0:
        return 4
    */

    static int FromTheFramework(List<int> list) => list[3];
    /*
    Cases::FromTheFramework(v0 ref)
    b0:
        v1 = load.i4 v0 +24 !null (_size)
        branch v1 <=u 3 -> b2, b1
    b1:
        v2 = load.ref v0 +16 (_items)
        v3 = loadelement.i4 v2, 3 +24 *4 !null !range
        return v3
    b2: cold
        call [System.ThrowHelper::ThrowArgumentOutOfRange_IndexMustBeLessException]
        unreachable
    */

    static unsafe int Pick(int index, int x)
    {
        int* block = stackalloc int[3];
        block[1] = x;
        return block[index];
    }

    static int StackBlock(int index) => Pick(index, 7);
    /*
    Cases::StackBlock(v0 i4)
    var v1 System.Runtime.CompilerServices.InlineArray2<System.Runtime.CompilerServices.InlineArray4<System.Int64>> addressed
    b0:
        v2 = address v1 +8
        v3 = and v2, -16L
        clear v3 *12
        store.i4 v3, 7 +4 !null
        v4 = index v3, v0 *4
        v5 = load.i4 v4 !null
        return v5
    */

    static bool DefaultComparer(short a, short b) => EqualityComparer<short>.Default.Equals(a, b);
    /*
    Cases::DefaultComparer(v0 i4, v1 i4)
    b0:
        initialize [System.Collections.Generic.EqualityComparer<System.Int16>]
        v2 = load.ref &[System.Collections.Generic.EqualityComparer<System.Int16>::<Default>k__BackingField] (<Default>k__BackingField)
        checknull v2
        v3 = compare v0 == v1
        return v3
    */
}
