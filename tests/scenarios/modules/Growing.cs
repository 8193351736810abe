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

class Bag<T>
{
#if V2
    public object Owner = "owner";
    public int Version = 9;
#else
    readonly
#endif
    public T[] Items = new T[2];
    public int Count = 2;
}

class Slot<T>
{
#if V2
    public string Label = "label";
#endif
    public T Item;
    public byte Uses = 3;
}

class Buffer<T> where T : unmanaged
{
#if V2
    public int Version = 9;
#endif
    public int Length = 5;
}

static class Growing
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Counts<T>(Bag<T> bag) => bag.Items.Length + bag.Count;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Uses<T>(Slot<T> slot) => slot.Uses;

#if V2
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
#endif
    static int Twice(int value) => 2 * value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Length(Buffer<float> buffer) => Twice(buffer.Length);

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
        Console.WriteLine($"{Counts(new Bag<string>())} {Counts(new Bag<Size>())} {Length(new())}");
        Console.WriteLine($"{Uses(new Slot<Monster> { Item = monster })} {Uses(new Slot<byte> { Item = 1 })}");
        Console.WriteLine($"{Describe(monster.Size)} {Compares(monster.Size)}");
#if V2
        Console.WriteLine($"{monster.Title} {monster.Flags}");
#endif
    }
}
