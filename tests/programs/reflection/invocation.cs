// Calling, constructing, binding delegates and reaching fields through reflection.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

enum Level : short { Low = -1, High = 300 }
record struct Wide(long A, string B, double C, byte D);
interface IShape { string Area(); string Kind() => "shape"; }

struct Counter : IShape
{
    public int Count;
    public Counter() => Count = 5;
    public Counter(int count) => Count = count;
    public int Next() => ++Count;
    public string Area() => $"counter {Count}";
    public override string ToString() => $"Counter {Count}";
}

unsafe class Base : IShape
{
    public static Wide Shared = new(1, "s", 2, 3);
    public static readonly int Fixed = int.Parse("8");
    [ThreadStatic] public static Level PerThread;
    public int? Maybe;
    public int* Address;
    public Wide Value;
    public readonly string Name = "base";
    int slot = 9;

    public virtual string Area() => "base";
    public virtual string Generic<T>(T value) => $"base {value}";
    public string IsNull() => $"null this: {this == null}";
    public ref int Slot() => ref slot;
    public static ref int Nothing() => ref Unsafe.NullRef<int>();
    public static Wide Mix(sbyte a, ushort b, float c, Wide d, Level e, int? f, char g, bool h) => d with { B = $"{a} {b} {c} {e} {f} {g} {h}" };
    public static void Swap(ref Wide a, out string b, ref int? c) { b = a.B; a = default; c = c == null ? 1 : null; }
    public static int? Half(int value) => value % 2 == 0 ? value / 2 : null;
    public static byte* Advance(byte* address) => address + 1;
    public static string Show(object first, Level level = Level.High) => $"{first} {level}";
    public static void Fail() => throw new FormatException();
    public static int Length(Span<int> span) => span.Length;
    public static string Caller() => Assembly.GetCallingAssembly().GetName().Name;
}

class Derived : Base
{
    public override string Area() => "derived";
    public override string Generic<T>(T value) => $"derived {typeof(T).Name}";
}

class Hidden { Hidden() { } }
abstract class Unfinished { }
class Throws { public Throws() => throw new FormatException(); }
class Broken { public static int Field; static Broken() => throw new FormatException(); public static void Call() { } }
class Announces { static Announces() => Console.WriteLine("static constructor"); public static void Call() => Console.WriteLine("call"); }
class Announces<T> { static Announces() => Console.WriteLine($"static constructor of {typeof(T)}"); }

delegate int OnCounter(ref Counter counter);

static unsafe class Program
{
    static void Try(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action() ?? "null"}"); }
        catch (Exception error) { Console.WriteLine($"{label}: {error.GetType().Name} {error.InnerException?.GetType().Name}"); }
    }

    static MethodInfo Method(string name) => typeof(Base).GetMethod(name);

    static void Calls()
    {
        Try("mixed", () => Method("Mix").Invoke(null, [(sbyte)-3, (byte)200, 2, new Wide(1, "", 2.5, 4), (short)-1, 7, 'x', true]));
        Try("defaults for null", () => Method("Mix").Invoke(null, new object[8]));
        object[] arguments = [new Wide(1, "b", 2, 3), null, null];
        Try("by reference", () => Method("Swap").Invoke(null, arguments) ?? string.Join("|", arguments));
        Try("nullable", () => $"{Method("Half").Invoke(null, [4])}|{Method("Half").Invoke(null, [5])}");
        Try("pointer", () => (long)Pointer.Unbox(Method("Advance").Invoke(null, [Pointer.Box((byte*)16, typeof(byte*))])));
        Try("reference result", () => Method("Slot").Invoke(new Base(), null));
        Try("null reference result", () => Method("Nothing").Invoke(null, null));
        Try("missing", () => Method("Show").Invoke(null, [1, Type.Missing]));
        Try("wrong type", () => Method("Half").Invoke(null, ["4"]));
        Try("span", () => Method("Length").Invoke(null, [null]));
        Try("wrapped", () => Method("Fail").Invoke(null, null));
        Try("unwrapped", () => Method("Fail").Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null));
        Try("virtual", () => Method("Area").Invoke(new Derived(), null));
        Try("generic virtual", () => Method("Generic").MakeGenericMethod(typeof(Wide)).Invoke(new Derived(), [null]));
        Try("open generic", () => Method("Generic").Invoke(new Derived(), [null]));
        Try("default method", () => typeof(IShape).GetMethod("Kind").Invoke(new Counter(), null));
        object box = new Counter();
        Try("changes its box", () => $"{typeof(Counter).GetMethod("Next").Invoke(box, null)} {typeof(IShape).GetMethod("Area").Invoke(box, null)}");
        Try("on a nullable", () => typeof(int?).GetMethod("GetValueOrDefault", []).Invoke(6, null));
        Try("array", () => typeof(int[,]).GetMethod("Get").Invoke(new[,] { { 1, 2 } }, [0, 1]));
        Try("delegate", () => new Func<int, int?>(Base.Half).DynamicInvoke(8));
        Try("invoker", () => MethodInvoker.Create(Method("Show")).Invoke(null, "a", Level.Low));
        Try("by name", () => typeof(Base).InvokeMember("Half", BindingFlags.InvokeMethod, null, null, [(short)10]));
        Try("caller", () => Method("Caller").Invoke(null, null));
        Try("initializer", () => typeof(Announces).GetMethod("Call").Invoke(null, null));
        Try("broken initializer", () => typeof(Broken).GetMethod("Call").Invoke(null, null));
        Try("function pointer", () => ((delegate*<int, int?>)Method("Half").MethodHandle.GetFunctionPointer())(12));
    }

    static void Constructors()
    {
        Type[] types =
        [
            typeof(Derived), typeof(Counter), typeof(Counter?), typeof(Wide), typeof(Level), typeof(Hidden), typeof(Unfinished), typeof(IShape),
            typeof(Throws), typeof(Broken), typeof(string), typeof(int[]), typeof(int*), typeof(Action), typeof(List<>), typeof(Span<int>), typeof(void),
        ];
        foreach (Type type in types)
        {
            Try($"create {type}", () => Activator.CreateInstance(type));
            Try($"allocate {type}", () => RuntimeHelpers.GetUninitializedObject(type));
        }
        Try("private", () => Activator.CreateInstance(typeof(Hidden), nonPublic: true));
        Try("generic", () => $"{Activator.CreateInstance<Counter>()} {Activator.CreateInstance<Announces<int>>()}");
        Try("generic, plain", () => $"{Activator.CreateInstance<Wide>()} {Activator.CreateInstance<Level>()} {Activator.CreateInstance<int?>()} {Activator.CreateInstance<Span<int>>().Length}");
        Try("generic, throwing", Activator.CreateInstance<Throws>);
        Try("generic, broken", Activator.CreateInstance<Broken>);
        Try("generic, private", Activator.CreateInstance<Hidden>);
        Try("generic, abstract", Activator.CreateInstance<Unfinished>);
        Try("generic, no constructor", Activator.CreateInstance<string>);
        Try("by name", () => Activator.CreateInstance(null, "Derived").Unwrap());
        Try("constructor's initializer", () => typeof(Announces<long>).GetConstructor([]).Invoke(null));
        Try("struct", () => Activator.CreateInstance(typeof(Counter), 3));
        Try("nullable", () => Activator.CreateInstance(typeof(int?), 3));
        Try("string", () => Activator.CreateInstance(typeof(string), 'z', 3));
        Try("jagged", () => ((int[][])Activator.CreateInstance(typeof(int[][]), 2, 3))[1].Length);
        Try("bounds", () => Activator.CreateInstance(typeof(int[,]), 1, 2, 3, 4) is Array a ? (a.GetLowerBound(1), a.Length) : null);
        object again = new Counter();
        Try("again", () => typeof(Counter).GetConstructor([typeof(int)]).Invoke(again, [11]) ?? again);
        Try("box", () => { int? value = 4; return RuntimeHelpers.Box(ref Unsafe.As<int?, byte>(ref value), typeof(int?).TypeHandle); });
    }

    static void Fields()
    {
        var target = new Derived();
        (string, object)[] values = [("Shared", new Wide(5, "t", 6, 7)), ("PerThread", (short)300), ("Maybe", 3), ("Maybe", null), ("Value", null), ("Name", "new"), ("Fixed", 1), ("Maybe", "3")];
        // CoreLib changes to a faster path after the first use.
        foreach ((string name, object value) in values.Concat(values))
        {
            FieldInfo field = typeof(Base).GetField(name);
            Try(name, () => { object before = field.GetValue(target); field.SetValue(target, value); return $"{before} to {field.GetValue(target)}"; });
        }
        FieldInfo address = typeof(Base).GetField("Address");
        address.SetValue(target, Pointer.Box((int*)64, typeof(int*)));
        Try("pointer", () => (long)Pointer.Unbox(address.GetValue(target)));
        Try("broken", () => typeof(Broken).GetField("Field").GetValue(null));
        Try("wrong target", () => address.GetValue("text"));

        var counter = new Counter();
        FieldInfo count = typeof(Counter).GetField("Count");
        count.SetValueDirect(__makeref(counter), 21);
        Console.WriteLine($"direct: {count.GetValueDirect(__makeref(counter))} {counter}");
        Base holder = target;
        Console.WriteLine($"direct in a class: {typeof(Base).GetField("Name").GetValueDirect(__makeref(holder))}");
        target.Value = new(42, "", 0, 0);
        FieldInfo[] path = [typeof(Base).GetField("Value"), typeof(Wide).GetFields(BindingFlags.NonPublic | BindingFlags.Instance)[0]];
        Console.WriteLine($"path: {TypedReference.ToObject(TypedReference.MakeTypedReference(target, path))}");
        Try("from a handle", () => FieldInfo.GetFieldFromHandle(count.FieldHandle) == count);
    }

    static void Delegates()
    {
        Try("open virtual", () => Method("Area").CreateDelegate<Func<Base, string>>()(new Derived()));
        Try("open interface", () => typeof(IShape).GetMethod("Area").CreateDelegate<Func<IShape, object>>()(new Counter()));
        Try("closed virtual", () => Method("Area").CreateDelegate<Func<string>>(new Derived()) is var d ? $"{d()} {d.Method.DeclaringType} {d.Target}" : null);
        Try("closed over null", () => Method("IsNull").CreateDelegate<Func<string>>(null)());
        Try("closed static", () => Method("Show").CreateDelegate<Func<Level, string>>("bound")(Level.Low));
        Try("closed static over null", () => Method("Show").CreateDelegate<Func<Level, string>>(null)(Level.Low));
        Try("closed over a value", () => Method("Half").CreateDelegate<Func<int?>>(4)());
        Try("closed struct", () => typeof(Counter).GetMethod("Next").CreateDelegate<Func<int>>(new Counter()) is var d ? $"{d()}{d()} {d.Method}" : null);
        Try("open struct", () => { var counter = new Counter(); typeof(Counter).GetMethod("Next").CreateDelegate<OnCounter>()(ref counter); return counter; });
        Try("struct by value", () => typeof(Counter).GetMethod("Next").CreateDelegate<Func<Counter, int>>());
        Try("variance and enums", () => Method("Show").CreateDelegate<Func<string, short, object>>()("s", 300));
        Try("would box", () => Method("Show").CreateDelegate<Func<int, Level, string>>());
        Try("wrong target", () => Method("Area").CreateDelegate<Func<string>>("text"));
        Try("generic", () => Method("Generic").MakeGenericMethod(typeof(int)).CreateDelegate<Func<int, string>>(new Derived())(1));
        Try("open generic", () => Method("Generic").CreateDelegate<Func<int, string>>(new Derived()));
        Try("by name", () => Delegate.CreateDelegate(typeof(Func<string>), new Derived(), "isnull", ignoreCase: true).DynamicInvoke());
        Try("static by name", () => Delegate.CreateDelegate(typeof(Func<int, int?>), typeof(Derived), "Half").Method);
        Try("no such name", () => Delegate.CreateDelegate(typeof(Func<int, int?>), typeof(Derived), "half"));
        Try("equal", () => Method("Half").CreateDelegate<Func<int, int?>>() == new Func<int, int?>(Base.Half));
    }

    static void Main()
    {
        Calls();
        Constructors();
        Fields();
        Delegates();
    }
}
