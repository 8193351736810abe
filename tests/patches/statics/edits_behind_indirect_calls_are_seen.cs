// An initializer meets an edit although no method that it names has changed.
using System;

Test.Expect("2 False old 1", Tuning.Describe);
Test.Patch(args[0]);
Test.Expect("1 True new 1", Tuning.Describe);
Test.ExpectReported(Graft.PatchOutcome.NoEffect, "Tuning.Pointed");

interface ISharp { }

class Weapon
{
    public virtual int Hands() => 1;
}

#if V2
sealed class Axe : Weapon, ISharp { }
#else
sealed class Axe : Weapon
{
    public override int Hands() => 2;
}
#endif

struct Label
{
#if V2
    public override string ToString() => "new";
    public static int Width() => 2;
#else
    public override string ToString() => "old";
    public static int Width() => 1;
#endif
}

static unsafe class Tuning
{
    static readonly int Hands = Make().Hands();
    static readonly bool IsSharp = Make() is ISharp;
    static readonly string Text = $"{default(Label)}";
    static readonly int Pointed = Call(&Label.Width);

    static Weapon Make() => new Axe();
    static int Call(delegate*<int> function) => function();

    public static object Describe() => $"{Hands} {IsSharp} {Text} {Pointed}";
}
