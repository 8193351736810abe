// With V2, a method and a lambda come before the others, so the compiler renumbers all that it generates.
using System;
using System.Collections.Generic;

static class Lambdas
{
#if V2
    static int Added() => Apply(x => x - 1);
#endif

    static int Apply(Func<int, int> function) => function(10);

    static int Captures(int step) => Apply(x => x + step);

    static int Captures(long step) => Apply(x => x * (int)step);

    static IEnumerable<int> Counts(int limit)
    {
        int Twice(int x) => x * 2 + limit;
        for (int i = 0; i < limit; i++)
            yield return Twice(i);
    }

    static void Main()
    {
#if V2
        Console.WriteLine(Added() + Apply(x => x * 1000));
#endif
        Console.WriteLine($"{Apply(x => x + 1)} {Apply(x => x * x)} {Captures(2)} {Captures(3L)}");
        Console.WriteLine(string.Join(" ", Counts(3)));
    }
}
