// Overloads that collapse in an instance, static and generic virtual methods, and the interfaces of arrays.
using System;
using System.Collections.Generic;

class Pair<T>
{
    public virtual string Pick(T value) => "Pair.T";
    public virtual string Pick(int value) => "Pair.int";
    public string Both(T value) => Pick(value) + " " + Pick(0);
}
class OverridesT<T> : Pair<T> { public override string Pick(T value) => "Derived.T"; }
class OverridesInt<T> : Pair<T> { public override string Pick(int value) => "Derived.int"; }

interface ITake<T> { string Take(T value); }
class TakesInt : ITake<int> { public string Take(int value) => "int"; }
class TakesAny<T> : TakesInt, ITake<T> { public string Take(T value) => "any"; }

interface IName { string Name(); }
class Explicit : IName { string IName.Name() => "explicit"; }
class Public : Explicit { public virtual string Name() => "public"; }
class Relisted : Public, IName;
class Unaware { public virtual string Name() => "unaware"; }
class Adopter : Unaware, IName;
class Refiner : Adopter { public override string Name() => "refiner"; }

interface IMake<in T> { static virtual string Make() => "default"; static abstract string Tag<U>(); }
interface IMakeBetter : IMake<object> { static string IMake<object>.Make() => "better"; }
class Maker : IMake<object> { public static string Tag<U>() => "Maker " + typeof(U).Name; }
class BetterMaker : Maker, IMakeBetter;
struct ValueMaker<V> : IMake<string>
{
    static string IMake<string>.Make() => typeof(V).Name;
    public static string Tag<U>() => typeof(V).Name + typeof(U).Name;
}

abstract class Visitor<T> { public abstract string Visit<U>(T first, U second); public virtual object Result => "object"; }
class ListVisitor<T> : Visitor<List<T>>
{
    public override string Visit<U>(List<T> first, U second) => $"{typeof(T).Name} {typeof(U).Name}";
    public override IComparable Result => "comparable";
}
sealed class LastVisitor : ListVisitor<byte> { public override string Result => "string"; }

interface IIn<in T>;
class Circular : IIn<IIn<Circular>>;

struct Nest<T> { public static int Depth(int levels) => levels == 0 ? 0 : 1 + Nest<Nest<T>>.Depth(levels - 1); }

enum Signed : sbyte { One = 1 }

static unsafe class Program
{
    static string Make<T, U>() where T : IMake<U> => T.Make() + ", " + T.Tag<long>();

    static void Main()
    {
        Console.WriteLine(new OverridesT<int>().Both(1));
        Console.WriteLine(new OverridesInt<int>().Both(1));
        Console.WriteLine(((ITake<int>)new TakesAny<int>()).Take(1) + " " + ((ITake<int>)new TakesAny<long>()).Take(1));
        foreach (IName named in new IName[] { new Public(), new Relisted(), new Adopter(), new Refiner() })
            Console.WriteLine(named.Name());

        Console.WriteLine(Make<Maker, object>());
        Console.WriteLine(Make<Maker, string>());
        Console.WriteLine(Make<BetterMaker, string>());
        Console.WriteLine(Make<ValueMaker<char>, string>());

        Visitor<List<byte>> visitor = new LastVisitor();
        Console.WriteLine($"{visitor.Visit(null, 1.5)} {visitor.Visit(null, "")} {visitor.Result}");
        Console.WriteLine((object)new Circular() is IIn<Circular>);
        Console.WriteLine(Nest<int>.Depth(100));

        object[] arrays =
        [
            new[] { Signed.One }, new byte[1], new bool[1], new nint[1], new long[1], new[] { "a" }, new string[1, 1],
            new int*[1], new int[1][], new IName[1], Array.CreateInstance(typeof(string), [1], [1]),
        ];
        foreach (object array in arrays)
        {
            Console.WriteLine($"{array.GetType().Name}: {array is byte[]} {array is IList<sbyte>} {array is nuint[]} " +
                $"{array is IEnumerable<object>} {array is object[,]} {array is uint*[]} {array is IList<uint[]>} " +
                $"{array is ICloneable} {array.GetType().GetInterfaces().Length}");
        }
        Console.WriteLine(((IReadOnlyList<byte>)arrays[0])[0]);
        Console.WriteLine(((IEnumerable<IComparable>)arrays[5]).GetEnumerator().GetType().GenericTypeArguments[0]);
    }
}
