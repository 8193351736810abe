// One call or cast meets class after class. What it found for one must never answer for another.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

public interface IShape { int Sides() => -1; string Name<T>() => typeof(T).Name; }
interface IMake<out T> { string Who(); }
class Triangle : IShape { public virtual int Sides() => 3; }
sealed class Square : Triangle { public override int Sides() => 4; }
struct Polygon(int sides) : IShape { public int Sides() => sides; public string Name<T>() => $"polygon {typeof(T).Name}"; }
sealed class Blob : IShape;
sealed class Spare : IShape; // With fewer classes, the calls would be inlined.
sealed class Maker : IMake<string>, IMake<Version> { string IMake<string>.Who() => "text"; string IMake<Version>.Who() => "version"; }

// Its objects differ in what they are, though they have one class.
sealed class Shifter(bool isShape) : IDynamicInterfaceCastable
{
    [DynamicInterfaceCastableImplementation]
    interface IShifted : IShape { int IShape.Sides() => 9; }

    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throws) => isShape;
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IShifted).TypeHandle;
}

static class Program
{
    // Each type argument gets sites of its own.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Test<TSite>(object item) => item is IShape shape ? shape.Sides() : 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Cast<TSite>(object item) => ((IShape)item).Sides();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Ask<T>(object item) => item is IMake<T> maker ? maker.Who() : "nobody";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Name<T>(IShape shape) => shape.Name<T>();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Store(object[] array, object item)
    {
        array[0] = item;
        return 1;
    }

    static string Try(Func<int> run)
    {
        try { return $"{run()}"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static void Meet<TSite>(params object[] items)
    {
        for (int round = 0; round < 4; round++)
            Console.WriteLine(string.Join(" ", items.Select(item => $"{Test<TSite>(item)}/{Try(() => Cast<TSite>(item))}")));
    }

    static void Race<TSite>(object[] items, int[] sides)
    {
        int faults = 0;
        using var start = new Barrier(items.Length);
        Thread[] threads = [.. items.Select((item, i) => new Thread(() =>
        {
            start.SignalAndWait();
            for (int round = 0; round < 200; round++)
                if (Test<TSite>(item) != sides[i]) Interlocked.Increment(ref faults);
        }))];
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine($"{faults} faults");
    }

    // A later class may have the address of one that was unloaded.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int MeetCollectible(bool isShape)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Guest"), AssemblyBuilderAccess.RunAndCollect);
        TypeBuilder type = assembly.DefineDynamicModule("Guest").DefineType("Guest", TypeAttributes.Public);
        if (isShape) type.AddInterfaceImplementation(typeof(IShape));
        object item = Activator.CreateInstance(type.CreateType());
        return Test<Type>(item) + Test<Type>(item) + Test<Type>(item);
    }

    static void Main()
    {
        Meet<string>(new Triangle(), null);
        Meet<Version>(new Triangle(), new Square());
        Meet<Uri>("text", new Polygon(5), new Polygon(6));
        Meet<int>(new Triangle(), new Square(), new Polygon(7), new Blob(), "text", new int[1], null);
        Meet<long>(new Shifter(false), new Shifter(true), new Triangle());
        Meet<byte>(new Shifter(true), new Shifter(false));
        for (int round = 0; round < 4; round++)
        {
            Console.WriteLine($"{Ask<string>(new Maker())} {Ask<Version>(new Maker())} {Ask<Uri>(new Maker())}");
            Console.WriteLine($"{Name<string>(new Blob())} {Name<Uri>(new Blob())} {Name<Uri>(new Polygon(1))}");
            object[] items = [new Square(), new Polygon(1), new Maker(), new Shifter(true), new Shifter(false), "text"];
            foreach (object[] array in new object[][] { new IShape[1], new IMake<object>[1], new IMake<Uri>[1] })
                Console.WriteLine(string.Join(" ", items.Select(item => Try(() => Store(array, item)))));
        }
        Race<List<string>>([new Triangle(), new Square()], [3, 4]);
        Race<List<Uri>>([new Triangle(), new Square(), new Blob(), "text"], [3, 4, -1, 0]);
        for (int round = 0; round < 4; round++)
        {
            Console.WriteLine(MeetCollectible(round % 2 == 0));
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
