// Each call of Run must give 42. It has a little of everything that the runtime makes on first use.
using System;
using System.Runtime.InteropServices;

interface IValued<out T>
{
    T Value { get; }
}

abstract class Shape : IValued<string>
{
    public string Value => "four";

    public virtual int Sides<T>() => 0;
}

sealed class Triangle : Shape
{
    public override int Sides<T>() => 3;
}

struct Pair<T>
{
    public T First;
    public object Second;
}

static class Table
{
    public static readonly int[] Primes = [2, 3, 5, 7];
}

public static class Subject
{
    [ThreadStatic]
    static int perThread;

    [DllImport("libc", EntryPoint = "strlen")]
    static extern nint Length(string text);

    static int Guarded(Shape shape)
    {
        try
        {
            return shape.Sides<Pair<long>>();
        }
        catch (Exception error) when (error is NullReferenceException)
        {
            return 1;
        }
        finally
        {
            perThread = 2;
        }
    }

    public static int Run()
    {
        object shape = new Triangle();
        var pairs = new Pair<Shape>[2, 2];
        pairs[1, 1].First = (Shape)shape;
        Func<int, int> prime = i => Table.Primes[i];
        int sum = Guarded(pairs[1, 1].First) + Guarded(pairs[0, 0].First) + perThread;
        for (int i = 0; i < 4; i++)
            sum += prime(i);
        lock (shape)
            sum += (int)Length((string)((IValued<object>)shape).Value);
        return sum + typeof(Pair<>).Name.Length + 9;
    }
}
