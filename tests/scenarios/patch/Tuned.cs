// Built three times, for Chain. V2 adds statics, and V3 changes their initializers.
using System;

class Tuned<T>
{
    public static int Kept = 1;
#if V2
    public static int Speed = 20, Dropped = 5;
#elif V3
    public static int Speed = 30, Dropped;
#endif
}

static class Program
{
    static void Main()
    {
#if V2
        Console.WriteLine(Tuned<int>.Speed);
#elif V3
        Console.WriteLine($"{Tuned<int>.Speed} {Tuned<long>.Speed} {Tuned<long>.Dropped}");
#else
        Console.WriteLine(Tuned<int>.Kept + Tuned<long>.Kept);
#endif
    }
}
