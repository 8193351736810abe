// Classes that gain and lose fields, and a struct that gains an interface, under methods that do not change.
using System;
using System.Runtime.CompilerServices;

struct Size
#if V2
    : IComparable<Size>
#endif
{
    public int Width, Height;
#if V2
    public readonly int CompareTo(Size other) => Width - other.Width;

    public override readonly string ToString() => $"{Width}x{Height}";
#endif
}

class Entity
{
#if V2
    public string Title = "new";
    public byte Flags = 7;
#else
    public long Removed = 1;
#endif
    public int Health = 100;
    public object Target = "target";
#if V2
    public long Widened = 1L << 40;
#else
    public int Widened = 1;
#endif
}

class Monster : Entity
{
    public string First = "first", Second = "second", Third = "third", Fourth = "fourth";
    public Size Size = new() { Width = 3, Height = 4 };
}

static class Growing
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Keeps(Monster monster) => string.Concat(monster.Target, monster.Fourth) + monster.Health;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Area(Monster monster) => monster.Size.Width * monster.Size.Height;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Displaced(Monster monster) => monster.First + monster.Second + monster.Third;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Describe(Size size) => size.ToString();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Compares(Size size) => (object)size is IComparable<Size>;

    static void Main()
    {
        var monster = new Monster { Target = new string('t', 3), First = new string('f', 2) };
        GC.Collect();
        Console.WriteLine($"{Keeps(monster)} {Area(monster)} {Displaced(monster)} {monster.Widened}");
        Console.WriteLine($"{Describe(monster.Size)} {Compares(monster.Size)}");
#if V2
        Console.WriteLine($"{monster.Title} {monster.Flags}");
#endif
    }
}
