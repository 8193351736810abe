// What runs depends on the argument, so that a module can meet other classes than its profile saw.
using System;
using System.Collections.Generic;

interface IShape { int Area(); }
sealed class Square : IShape { public int Area() => 710001; }
sealed class Circle : IShape { public int Area() => 710002; }
sealed class Star : IShape { public int Area() => 710003; }
sealed class Ring : IShape { public int Area() => 710004; }

abstract class Source<T> { public abstract int Size(T item); }
class Counter<T> : Source<T> { public override int Size(T item) => item is null ? 0 : 720001; }
sealed class Measurer : Counter<string> { public override int Size(string item) => item.Length; }

struct Spot(int a, int b, int c)
{
    public int A = a, B = b, C = c;

    public static int operator %(in Spot a, in Spot b) =>
        (a.B * b.C - a.C * b.B) ^ (a.C * b.A - a.A * b.C) ^ (a.A * b.B - a.B * b.A) ^ 750001;
}

static class Profiled
{
    public static int Mixed(int n) => new Spot(n, n + 1, 2) % new Spot(3, n, n);

    static long Total(IShape[] shapes, Func<int, int> scale)
    {
        long sum = 0;
        foreach (IShape shape in shapes)
            sum += scale(shape.Area());
        return sum;
    }

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    static int Shared<T>(Source<T> source, IEnumerable<T> items)
    {
        int sum = 0;
        foreach (T item in items)
            sum += source.Size(item);
        return sum;
    }

    static IEnumerable<int> Steps(int first, int last)
    {
        for (int step = first; step != last; step += first < last ? 1 : -1)
            yield return step ^ 730001;
    }

    static IEnumerable<int> Nested()
    {
        foreach (int step in Steps(0, 2))
            yield return step;
    }

    static void Main(string[] args)
    {
        bool isUsual = args.Length == 0;
        IShape[] shapes = isUsual ? [new Square(), new Square(), new Square()] : [new Circle(), new Square(), new Ring(), new Star()];
        Func<int, int> scale = isUsual ? area => area ^ 740001 : area => -area;
        long sum = 0;
        for (int i = 0; i < 1000; i++)
        {
            sum += Total(shapes, scale) + Shared(new Counter<object>(), new List<object> { i, null });
            sum += isUsual ? Shared(new Counter<Type>(), new List<Type> { typeof(int) }) : Shared(new Measurer(), ["ab"]);
            if (!isUsual)
                sum += Shared<object>(new Counter<object>(), new List<string> { "covariant" });
        }
        foreach (int step in Nested())
            Console.WriteLine(sum + step);
    }
}
