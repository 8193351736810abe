using System;

static class Cases
{
    static int Sum(Func<int, int> term)
    {
        int sum = 0;
        for (int i = 0; i < 10; i++)
            sum += term(i);
        return sum;
    }
    /*
    Cases::Sum(v0 ref)
    b0:
        v1 = load.i8 v0 +32 !null !invariant (_methodPtr)
        branch v1 != [Cases+<>c::<Main>b__1_0] -> b4, b1
    b1: weight 0.909
        v2 = move 0
        v3 = move 1
        jump -> b2
    b2: weight 8.64
        v4 = mul v3, v3
        v2 = add v2, v4
        v3 = add v3, 1 !nowrap
        branch v3 < 10 -> b2, b3
    b3:
        return v2
    b4: weight 0.000909
        v5 = load.ref v0 +16 !invariant (_target)
        v6 = call v1, v5, 0
        branchreplaced -> b11, b5
    b5: weight 0.000909
        v2 = move v6
        v3 = move 1
        jump -> b6
    b6: weight 0.000455
        v6 = call v1, v5, v3
        branchreplaced -> b9, b7
    b7: weight 0.455
        v2 = add v2, v6
        v3 = add v3, 1 !nowrap
        branch v3 >= 10 -> b3, b6
    b8: fallback
        v7 = load.i8 v0 +32 !null !invariant (_methodPtr)
        v8 = load.ref v0 +16 !invariant (_target)
        v6 = call v7, v8, v3
        jump -> b9
    b9: fallback
        v2 = add v2, v6
        v3 = add v3, 1
        branch v3 < 10 -> b8, b10
    b10: fallback
        return v2
    b11: fallback
        v3 = move 0
        v2 = move 0
        jump -> b9
    */

    static void Main()
    {
        for (int i = 0; i < 50; i++)
            Sum(x => x * x);
    }
}
