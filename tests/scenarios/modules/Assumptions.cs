// V2 leaves the IL of each Probes method as it is, and changes something that its native code relied on.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IRanked
{
    int Rank() => 1;

    static virtual int Tier() => 1;
}

[DynamicInterfaceCastableImplementation]
interface IRankedLate : IRanked;

abstract class Shape
{
    public abstract int Sides();
}

class Triangle : Shape
{
    public override int Sides() => 3;
}

partial struct Made
{
    public int Value;
}

partial class Chameleon;

partial class Ranked : IRanked;

partial struct Key
{
    public int Value;
}

partial struct Sum : IAdditionOperators<Sum, Sum, int>
{
    public static int operator +(Sum left, Sum right) => 1;
}

partial class Counter
{
    public static int Start;
}

#if V2
partial struct Made
{
    public Made() => Value = 7;
}

partial class Chameleon : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throws) => true;

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IRankedLate).TypeHandle;
}

partial class Ranked
{
    public int Rank() => 2;

    public static int Tier() => 3;
}

partial struct Key : IEquatable<Key>
{
    public bool Equals(Key other) => true;
}

partial struct Sum
{
    static int IAdditionOperators<Sum, Sum, int>.operator +(Sum left, Sum right) => 2;
}

partial class Counter
{
    static Counter() => Start = 5;
}

struct Square;

class Failure : ArgumentException;

[InlineArray(5)]
#else
class Square : Shape
{
    public override int Sides() => 4;
}

class Failure : Exception;

[InlineArray(3)]
#endif
struct Row
{
    int first;
}

static unsafe class Probes
{
    static T New<T>() where T : new() => new T();

    static int TierOf<T>() where T : IRanked => T.Tier();

    [MethodImpl(NoInlining)]
    static int Creates() => New<Made>().Value;

    [MethodImpl(NoInlining)]
    static bool Casts() => (object)new Chameleon() is IRanked;

    [MethodImpl(NoInlining)]
    static int Dispatches(IRanked ranked, Shape shape) => 100 * ranked.Rank() + 10 * TierOf<Ranked>() + shape.Sides();

    [MethodImpl(NoInlining)]
    static bool Compares() => EqualityComparer<Key>.Default.Equals(new Key { Value = 1 }, default);

    // The default of the checked operator is the framework's, and calls the plain one.
    [MethodImpl(NoInlining)]
    static int Adds<T>(T value) where T : IAdditionOperators<T, T, int> => checked(value + value);

    [MethodImpl(NoInlining)]
    static int Initializes() => Counter.Start;

    [MethodImpl(NoInlining)]
    static int Measures() => Unsafe.SizeOf<Row>();

    [MethodImpl(NoInlining)]
    static bool Catches()
    {
        try
        {
            throw new Failure();
        }
        catch (Exception failure)
        {
            return failure is ArgumentException;
        }
    }

#if V2
    [UnmanagedCallersOnly]
    static int Twice(int x) => 2 * x;

    [MethodImpl(NoInlining)]
    static nint Points() => (nint)(delegate* unmanaged<int, int>)&Twice;

    static int CallsPointer() => ((delegate* unmanaged<int, int>)Points())(4);
#else
    static int Twice(int x) => 2 * x;

    [MethodImpl(NoInlining)]
    static nint Points() => (nint)(delegate*<int, int>)&Twice;

    static int CallsPointer() => ((delegate*<int, int>)Points())(4);
#endif

    static void Main()
    {
        Console.WriteLine(Creates());
        Console.WriteLine(Casts());
        Console.WriteLine(Dispatches(new Ranked(), new Triangle()));
        Console.WriteLine(Compares());
        Console.WriteLine(Adds(new Sum()));
        Console.WriteLine(Initializes());
        Console.WriteLine(Measures());
        Console.WriteLine(Catches());
        Console.WriteLine(CallsPointer());
    }
}
