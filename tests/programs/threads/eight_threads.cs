// Eight threads at once load assemblies, instantiate the same generics for the first time, throw and collect.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;

interface IWeighed { int Weigh<TScale>(int seed); }
struct Nest<T> { public T Inner; public string Label; }
class Failure<T>(int code) : Exception { public readonly int Code = code; }

class Crate<T> : IWeighed
{
    static readonly string Name = typeof(T).Name;
    readonly List<Nest<T>> items = [];

    public int Weigh<TScale>(int seed)
    {
        for (int n = 0; n < 20; n++) items.Add(new Nest<T> { Label = Name + n });
        try { throw new Failure<TScale>(seed); }
        catch (Failure<T>) { return -1; }
        catch (Failure<TScale> e) when (e.Code == seed) { return seed + items.Sum(item => item.Label.Length); }
    }
}

public static class Program
{
    static readonly string[] Libraries =
        ["System.Collections.Immutable", "System.Runtime.Numerics", "System.Text.RegularExpressions", "System.ObjectModel"];
    static readonly Type[] Seeds = [typeof(byte), typeof(string), typeof(Guid), typeof(double), typeof(object), typeof(DayOfWeek)];

    public static int Descend<T>(int depth) =>
        depth == 0 ? 0 : ((IWeighed)new Crate<T>()).Weigh<Nest<T>>(depth) + Descend<Nest<T>>(depth - 1);

    static long Work(int id, byte[] image, Barrier start)
    {
        long sum = 0;
        for (int round = 0; round < Seeds.Length; round++)
        {
            start.SignalAndWait();
            sum += Assembly.Load(Libraries[(round + id / 4) % Libraries.Length]).GetName().Name.Length;
            Type program = id % 2 == 0 ? typeof(Program) : Assembly.Load(image).GetType(nameof(Program));
            sum += (int)program.GetMethod(nameof(Descend)).MakeGenericMethod(Seeds[round]).Invoke(null, [6]);
            if (round == id % Seeds.Length) GC.Collect();
            Type crate = typeof(Crate<>).MakeGenericType(Seeds[(round + id) % Seeds.Length].MakeArrayType());
            sum += ((IWeighed)Activator.CreateInstance(crate)).Weigh<long>(id);
        }
        return sum;
    }

    static void Main()
    {
        byte[] image = File.ReadAllBytes(typeof(Program).Assembly.Location);
        var sums = new long[8];
        using var start = new Barrier(sums.Length);
        var threads = sums.Select((_, id) => new Thread(() => sums[id] = Work(id, image, start))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.WriteLine(string.Join(' ', sums));
    }
}
