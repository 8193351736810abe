// What keeps a context loaded, and that it goes once that has.
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;
using static Host;

static class Lifetimes
{
    delegate ref long GetCounter();
    delegate ReadOnlySpan<byte> GetData();

    static object held;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Apart(Action action) => action();

    static void Holding(string maker, Func<object, object> use)
    {
        WeakReference context = With(plugin => held = plugin.Call(maker));
        Console.Write($"{maker}: dies {Dies(context)}, ");
        Apart(() => Console.Write(use(held)));
        held = null;
        Console.WriteLine($", then dies {Dies(context)}");
    }

    static T Take<T>()
    {
        var value = (T)held;
        held = null;
        return value;
    }

    static void RunningFrame()
    {
        WeakReference context = With(plugin => held = plugin.GetMethod("Wait").CreateDelegate<Func<Action, int>>());
        Apart(() => Console.WriteLine(Take<Func<Action, int>>()(() => Console.WriteLine($"running: dies {Dies(context)}"))));
        Console.WriteLine($"returned: dies {Dies(context)}");
    }

    static void AnotherThread()
    {
        using var started = new SemaphoreSlim(0);
        using var finish = new SemaphoreSlim(0);
        WeakReference context = With(plugin => held = plugin.GetMethod("Wait").CreateDelegate<Func<Action, int>>());
        var thread = new Thread(() => Take<Func<Action, int>>()(() => { started.Release(); finish.Wait(); }));
        thread.Start();
        started.Wait();
        Console.WriteLine($"on a thread: dies {Dies(context)}");
        finish.Release();
        thread.Join();
        Console.WriteLine($"joined: dies {Dies(context)}");
    }

    // Nothing tells when a worker has gone idle. One that stays so ends after 20 seconds, so this gives up sooner.
    // An idle worker would hold each context in turn. A stray word, of which a new thread may have one, holds only one.
    static void IdleWorkers()
    {
        bool dies = false;
        for (int attempt = 0; attempt < 3 && !dies; attempt++)
        {
            WeakReference context = With(plugin => plugin.Call("UseThePool"));
            for (int i = 0; i < 30 && !(dies = Dies(context)); i++)
                Thread.Sleep(50);
        }
        Console.WriteLine($"after the thread pool: dies {dies}");
    }

    static void References()
    {
        WeakReference context = With(plugin => held = plugin.GetMethod("Counter").CreateDelegate<GetCounter>());
        Apart(() =>
        {
            ref long counter = ref Take<GetCounter>()();
            Dies(context);
            Console.WriteLine($"a static's reference: {++counter}");
        });
        Console.WriteLine($"dies {Dies(context)}");

        context = With(plugin => held = plugin.GetMethod("Data").CreateDelegate<GetData>());
        Apart(() =>
        {
            ReadOnlySpan<byte> data = Take<GetData>()();
            Dies(context);
            Console.WriteLine($"constant data: {data.SequenceEqual("constant data"u8)}");
        });
        Console.WriteLine($"dies {Dies(context)}");
    }

    static void Dependent()
    {
        WeakReference second = null;
        WeakReference first = With(one => second = With(other =>
            held = Activator.CreateInstance(typeof(ValueTuple<,>).MakeGenericType(one.Call("NewType") as Type, other.Call("NewType") as Type))));
        Console.WriteLine($"a type of two contexts: die {Dies(first)} {Dies(second)}");
        held = null;
        Console.WriteLine($"then die {Dies(second)} {Dies(first)}");

        first = With(one => second = With(other =>
        {
            one.Call("Keep", other.Call("NewEnemy"));
            other.Call("Keep", one.Call("NewEnemy"));
        }));
        Console.WriteLine($"a cycle: die {Dies(first)} {Dies(second)}");
    }

    static void Literals()
    {
        WeakReference context = With(plugin =>
        {
            held = plugin.Call("Literal");
            Console.WriteLine($"one literal: {ReferenceEquals(held, string.Intern(new string((string)held)))}");
        });
        Console.WriteLine($"dies {Dies(context)}, and leaves {held}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference NeverUnloaded()
    {
        var context = new AssemblyLoadContext("forgotten", isCollectible: true);
        context.Unloading += _ => Console.WriteLine("unloading");
        return new WeakReference(Load(context), trackResurrection: true);
    }

    static void OutlivedByItsObject()
    {
        var context = new AssemblyLoadContext("kept", isCollectible: true);
        WeakReference type = null;
        Apart(() => type = new WeakReference(Load(context)));
        Console.WriteLine($"before Unload: dies {Dies(type)}");
        context.Unload();
        Dies(type);
        Console.WriteLine(context.Name);
    }

    static void Dynamic()
    {
        WeakReference weak = null;
        Apart(() =>
        {
            var method = new DynamicMethod("Run", typeof(string), [typeof(Action)]);
            ILGenerator il = method.GetILGenerator();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
            il.Emit(OpCodes.Ldstr, "emitted");
            il.Emit(OpCodes.Ret);
            held = method.CreateDelegate<Func<Action, string>>();
            weak = new WeakReference(method, trackResurrection: true);
        });
        Apart(() => Console.WriteLine(ReferenceEquals(Take<Func<Action, string>>()(() => Dies(weak)), "emitted")));
        Console.WriteLine($"a DynamicMethod dies {Dies(weak)}");
    }

    static void Main()
    {
        for (int i = 0; i < 3; i++)
            Console.WriteLine($"dies {Dies(With(plugin => Console.WriteLine(plugin.Call("Exercise", (object value) => value.ToString()))))}");
        Holding("NewEnemy", enemy => enemy);
        Holding("NewArray", array => array);
        Holding("NewList", list => list);
        Holding("NewDelegate", function => ((Func<string>)function)());
        Holding("NewType", type => type);
        Holding("NewGenericMethod", method => ((MethodInfo)method).Invoke(null, null));
        Holding("NewLambda", function => ((Func<object>)function)());
        Holding("NewException", thrown => ((Exception)thrown).TargetSite);
        RunningFrame();
        AnotherThread();
        IdleWorkers();
        References();
        Dependent();
        Literals();
        Console.WriteLine($"dies {Dies(With(plugin => plugin.Call("BeMortal", (Action<string>)Console.WriteLine)))}");
        Console.WriteLine($"dies {Dies(NeverUnloaded())}");
        OutlivedByItsObject();
        Dynamic();
    }
}
