// Every way to store a reference, into an old object, of a young one that nothing else holds. A store that
// missed its write barrier loses the young object at the next minor collection.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

sealed class Item(int number) { public readonly int Number = number; }
struct One { public Item Item; }
struct Pair : ISettable { public long Tag; public Item Item; public void Set(Item item) => Item = item; }
struct Nested { public int Tag; public Pair First, Last; }
[InlineArray(80)] struct Row { Item first; } // Longer than a card.
[StructLayout(LayoutKind.Explicit)] struct Overlaid { [FieldOffset(8)] public Item Item; [FieldOffset(8)] public object Same; }
[StructLayout(LayoutKind.Sequential)] sealed class Named { [MarshalAs(UnmanagedType.LPUTF8Str)] public string Name; }
interface ISettable { void Set(Item item); }

sealed class Holder
{
    public Item Item;
    public volatile Item Volatile;
    public One One;
    public Pair Pair;
    public Nested Nested;
    public Row Row;
    public Overlaid Overlaid;
    public Pair? Optional;
    public object Any;
}

sealed class Cell<T>
{
    public static T Shared;
    public T Value;
    [MethodImpl(MethodImplOptions.NoInlining)] public void Set(T value) => Value = value;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Share(T value) => Shared = value;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Put(T[] items, int at, T value) => items[at] = value;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Copy(ref T to, ref T from) => to = from;
}

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    static Item plain;
    static Pair pair;
    [ThreadStatic] static Item own;
    static readonly Holder constant = new();
    static object litter;
    static int number;

    [MethodImpl(Apart)] static Pair PairOf(Item item) => new() { Tag = 1, Item = item };
    [MethodImpl(Apart)] static void Assign(out Item place, Item item) => place = item;
    [MethodImpl(Apart)] static void Assign(out Pair place, Item item) => place = new Pair { Tag = 2, Item = item };
    [MethodImpl(Apart)] static void Both(Holder h, Item item, object any) { h.Item = item; h.Any = any; }

    [MethodImpl(Apart)]
    static WeakReference Give(Action<Item> store)
    {
        var item = new Item(++number);
        store(item);
        return new WeakReference(item);
    }

    [MethodImpl(Apart)]
    static long Scrub(int depth)
    {
        Span<long> words = stackalloc long[64];
        words.Clear();
        return depth == 0 ? 0 : words[depth] + Scrub(depth - 1);
    }

    static void Check(string name, Action<Item> store, Func<object> load)
    {
        GC.Collect(0); // What the caller made is now old, and its cards are clean.
        WeakReference weak = Give(store);
        Scrub(16);
        GC.Collect(0);
        for (int i = 0; i < 40; i++) litter = new Item(-1);
        bool kept = load() is Item item && item.Number == number && weak.Target == item;
        Console.WriteLine($"{name}: {(kept ? "kept" : "LOST")}");
    }

    static void Fields()
    {
        var h = new Holder();
        Check("field", x => h.Item = x, () => h.Item);
        Check("first of two fields", x => Both(h, x, null), () => h.Item);
        Check("second of two fields", x => Both(h, null, x), () => h.Any);
        Check("field of a constant", x => constant.Item = x, () => constant.Item);
        Check("volatile field", x => h.Volatile = x, () => h.Volatile);
        Check("field of a struct", x => h.Nested.Last.Item = x, () => h.Nested.Last.Item);
        Check("struct's method", x => h.Pair.Set(x), () => h.Pair.Item);
        Check("out", x => Assign(out h.Item, x), () => h.Item);
        Check("overlaid", x => h.Overlaid = new Overlaid { Same = x }, () => h.Overlaid.Item);
        Check("typed reference", x => __refvalue(__makeref(h.Item), Item) = x, () => h.Item);
        Check("offset", x => Unsafe.Add(ref h.Row[0], 70) = x, () => h.Row[70]);
        Check("static", x => plain = x, () => plain);
        Check("static struct", x => pair = PairOf(x), () => pair.Item);
        own = null;
        Check("thread static", x => own = x, () => own);
        Check("Exchange", x => Interlocked.Exchange(ref h.Item, x), () => h.Item);
        Check("Exchange of object", x => Interlocked.Exchange(ref h.Any, x), () => h.Any);
        Check("CompareExchange", x => Interlocked.CompareExchange(ref h.Item, x, h.Item), () => h.Item);
        Check("Volatile.Write", x => Volatile.Write(ref h.Item, x), () => h.Item);
    }

    static void Structs()
    {
        var h = new Holder();
        Check("one word", x => h.One = new One { Item = x }, () => h.One.Item);
        Check("result", x => h.Pair = PairOf(x), () => h.Pair.Item);
        Check("out struct", x => Assign(out h.Pair, x), () => h.Pair.Item);
        Check("nested", x => h.Nested = new Nested { Tag = 3, Last = PairOf(x) }, () => h.Nested.Last.Item);
        Check("long struct", x => { Row row = default; row[79] = x; h.Row = row; }, () => h.Row[79]);
        Check("Nullable", x => h.Optional = PairOf(x), () => h.Optional.Value.Item);
        Check("unboxed Nullable", x => h.Optional = (Pair?)(object)PairOf(x), () => h.Optional.Value.Item);
        Check("new box", x => h.Any = PairOf(x), () => ((Pair)h.Any).Item);
        ISettable box = new Pair();
        Check("old box", x => box.Set(x), () => ((Pair)box).Item);
        Check("Unsafe.Unbox", x => Unsafe.Unbox<Pair>(box) = PairOf(x), () => ((Pair)box).Item);
    }

    static void Arrays()
    {
        var items = new Item[300];
        object[] covariant = new Item[3];
        var pairs = new Pair[100];
        var square = new Item[4, 4];
        var list = new List<Item>(8);
        var table = new Dictionary<int, Item>(8);
        Check("element", x => items[299] = x, () => items[299]);
        Check("covariant", x => covariant[1] = x, () => covariant[1]);
        Check("struct element", x => pairs[99] = PairOf(x), () => pairs[99].Item);
        Check("element's field", x => pairs[50].Item = x, () => pairs[50].Item);
        Check("two dimensions", x => square[3, 2] = x, () => square[3, 2]);
        Check("span", x => items.AsSpan(100)[5] = x, () => items[105]);
        Check("Fill", x => items.AsSpan(10, 200).Fill(x), () => items[209]);
        Check("short copy", x => Array.Copy(new[] { x, null }, 0, items, 250, 2), () => items[250]);
        Check("long copy", x => { var from = new Item[300]; from[280] = x; from.CopyTo(items, 0); }, () => items[280]);
        Check("move within", x => { items[0] = x; Array.Copy(items, 0, items, 200, 100); items[0] = null; }, () => items[200]);
        Check("Reverse", x => { items[0] = x; Array.Reverse(items); }, () => items[299]);
        Check("unboxing copy", x => Array.Copy(new object[] { PairOf(x) }, pairs, 1), () => pairs[0].Item);
        Check("SetValue", x => pairs.SetValue(PairOf(x), 70), () => pairs[70].Item);
        Check("Clone", x => litter = items = (Item[])new[] { x }.Clone(), () => items[0]);
        Check("List", list.Add, () => list[0]);
        Check("Dictionary", x => table[7] = x, () => table[7]);
    }

    static void Generics<T>(string kind, Func<Item, T> wrap, Func<T, Item> unwrap)
    {
        var cell = new Cell<T>();
        var items = new T[2];
        Cell<T>.Share(default);
        Check($"{kind} field", x => cell.Set(wrap(x)), () => unwrap(cell.Value));
        Check($"{kind} static", x => Cell<T>.Share(wrap(x)), () => unwrap(Cell<T>.Shared));
        Check($"{kind} element", x => Cell<T>.Put(items, 1, wrap(x)), () => unwrap(items[1]));
        Check($"{kind} copy", x => { T from = wrap(x); Cell<T>.Copy(ref cell.Value, ref from); }, () => unwrap(cell.Value));
    }

    static void Runtime()
    {
        var h = new Holder();
        static FieldInfo Field(string name) => typeof(Holder).GetField(name);
        Check("SetValue of a field", x => Field("Item").SetValue(h, x), () => h.Item);
        Check("SetValue of a struct", x => Field("Pair").SetValue(h, PairOf(x)), () => h.Pair.Item);
        Check("SetValue of a Nullable", x => Field("Optional").SetValue(h, PairOf(x)), () => h.Optional.Value.Item);
        Check("SetValueDirect", x => typeof(Pair).GetField("Item").SetValueDirect(__makeref(h.Pair), x), () => h.Pair.Item);
        Check("delegate", x => h.Any = new Func<string>(x.ToString), () => ((Delegate)h.Any).Target);

        GCHandle handle = GCHandle.Alloc(null);
        Check("handle", x => handle.Target = x, () => handle.Target);
        handle.Free();
        var dependent = new DependentHandle(h, null);
        Check("dependent", x => dependent.Dependent = x, () => dependent.Dependent);
        dependent.Dispose();
        var table = new ConditionalWeakTable<Holder, Item>();
        Check("weak table", x => table.Add(h, x), () => table.TryGetValue(h, out Item found) ? found : null);

        var named = new Named();
        var exception = new InvalidOperationException();
        GC.Collect(0);
        nint native = Marshal.AllocHGlobal(IntPtr.Size);
        Marshal.StructureToPtr(new Named { Name = "marshalled" }, native, false);
        Marshal.PtrToStructure(native, named);
        Marshal.DestroyStructure<Named>(native);
        Marshal.FreeHGlobal(native);
        try { throw exception; } catch (InvalidOperationException) { }
        Scrub(16);
        GC.Collect(0);
        for (int i = 0; i < 400; i++) litter = new string('?', i % 100);
        Console.WriteLine($"{named.Name} {exception.TargetSite.Name}");
        GC.KeepAlive(h);
    }

    static void Main()
    {
        Fields();
        Structs();
        Arrays();
        Generics("reference", x => x, x => x);
        Generics("pair", x => new KeyValuePair<int, Item>(1, x), p => p.Value);
        Runtime();
    }
}
