// Calls and casts that have met their classes many times follow a patch, and its undoing.
using System.Runtime.CompilerServices;

for (int i = 0; i < 4; i++)
{
    Test.Expect(i % 2 == 0 ? "1 1 False True" : "1 2 True True", Sites.Warm);
    Test.Patch(i % 2 == 0 ? args[0] : typeof(Sites).Assembly.Location);
}

static class Sites
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Call(System.IComparable item) => item.CompareTo(null);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Cast(object item) => item is IBreakable;

    public static object Warm()
    {
        string answers = "";
        for (int i = 0; i < 5; i++)
            answers = $"{Call(new Animal())} {Call(new Dog())} {Cast(new Crate())} {Cast(new Vase())}";
        return answers;
    }
}

interface IBreakable { int Pieces(); }

class Animal : System.IComparable { public virtual int CompareTo(object other) => 1; }
class Vase : IBreakable { public int Pieces() => 5; }

#if V2
class Dog : Animal { public override int CompareTo(object other) => 2; }
class Crate : IBreakable { public int Pieces() => 7; }
#else
class Dog : Animal;
class Crate;
#endif
