// Asks Graft what holds a context.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Graft;
using static Host;

static unsafe class Holders
{
    sealed record Node(Node Next, object Value);

    static readonly Dictionary<int, object> Cache = new();
    static readonly ConditionalWeakTable<object, object> Table = new();
    static object held;
    [ThreadStatic] static object perThread;

    static void Explain(WeakReference context)
    {
        Dies(context);
        Console.WriteLine($"{Retention.Explain(context)}\n");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint TakePointer()
    {
        nint pointer = (nint)((Type)held).Call("Pointer");
        held = null;
        return pointer;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void OnTheStack()
    {
        WeakReference context = null;
        context = With(plugin => held = plugin);
        nint pointer = TakePointer();
        Explain(context);
        Console.WriteLine($"{((delegate*<string>)pointer)()}\n");

        context = With(plugin => held = plugin.GetMethod("Wait").CreateDelegate<Func<Action, int>>());
        ((Func<Action, int>)held)(() =>
        {
            held = null;
            Explain(context);
        });
    }

    static void Main()
    {
        Explain(With(plugin => Cache[7] = plugin.Call("NewEnemy")));
        Explain(With(plugin => perThread = plugin.Call("NewDelegate")));
        Explain(With(plugin => GCHandle.Alloc(plugin)));
        Explain(With(plugin => Table.Add(Cache, plugin.Call("NewArray"))));

        var other = new AssemblyLoadContext("other", isCollectible: true);
        Explain(With(plugin => Load(other).Call("Keep", plugin.Call("NewEnemy"))));
        Explain(new WeakReference(other));
        OnTheStack();

        WeakReference far = With(plugin =>
        {
            var list = new Node(null, plugin);
            for (int i = 0; i < 100_000; i++)
                list = new Node(list, null);
            held = list;
        });
        Console.WriteLine(Retention.Explain(far).Split('\n')[21]);
        held = null;
        Dies(far);
        Console.WriteLine($"[{Retention.Explain(far)}]");
        GC.KeepAlive(other);
    }
}
