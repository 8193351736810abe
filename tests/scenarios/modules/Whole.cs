// Depends on Parts.cs in ways that the IL of its methods does not show.
using System;
using System.Runtime.CompilerServices;

class Sized
{
    public Extent Extent;
}

class Counted : Sized
{
    public int Count;
}

class Setting
{
    public Mode Mode;
    public byte Level;
}

class Tagged : ITagged;

static class Whole
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int CountOf(Counted counted) => counted.Count;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int LevelOf(Setting setting) => setting.Level;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool IsCloneable() => (object)new Tagged() is ICloneable;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int LimitOf<T>() => Limits.Of<T>();

    static void Main()
    {
        Console.WriteLine(CountOf(new Counted { Count = 5, Extent = new Extent { Width = 9 } }));
        Console.WriteLine(LevelOf(new Setting { Level = 3, Mode = default }));
        Console.WriteLine(IsCloneable());
        try
        {
            Console.WriteLine(LimitOf<string>());
        }
        catch (System.Security.VerificationException)
        {
            Console.WriteLine("refused");
        }
    }
}
