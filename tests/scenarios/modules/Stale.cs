// Methods that do not change, and that have all inlined one that does.
using System;
using System.Runtime.CompilerServices;

class Body
{
    public int Speed { get; set; } = 1000;
    public int Place { get; set; }
#if V2
    public int Drag => Speed / 7;
#else
    public int Drag => Speed / 9;
#endif
}

static class Stale
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Often(Body body, int steps)
    {
        for (int i = 0; i < steps; i++)
            body.Place += body.Speed - body.Drag;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Seldom(Body body, int steps)
    {
        for (int i = 0; i < steps; i++)
            body.Place -= body.Speed - body.Drag;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Casts(Body body, object item, int steps)
    {
        int found = body.Drag;
        for (int i = 0; i < steps; i++, item = item is string ? body : "text")
            found += item is Body ? 1 : 0;
        return found;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Computes(Body body, int steps)
    {
        int hash = body.Drag;
        for (int i = 0; i < steps; i++)
            hash = hash * 31 + i;
        return hash;
    }

    [MethodImpl(MethodImplOptions.NoOptimization)]
    static void Main()
    {
        var body = new Body();
        int sum = 0;
        for (int i = 0; i < 300; i++)
        {
            Often(body, 1000);
            Seldom(body, 10);
            sum += Casts(body, body, 1000);
        }
        for (int i = 0; i < 300_000; i++)
            sum += Computes(body, 2);
        Console.WriteLine($"{body.Place} {sum}");
    }
}
