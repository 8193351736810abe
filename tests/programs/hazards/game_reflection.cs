// What event buses, serializers, consoles and dependency containers do with reflection and delegates.
using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;
using System.Diagnostics;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

[Flags] enum Layer : ushort { None, Ground = 1, Air = 2, All = 0xFFFF }
interface IDamageable { int Hit(int amount); T Tagged<T>(T value) => value; static abstract string Kind { get; } }
interface IHittable { int Hit(int amount); }
struct Armour : IHittable { public int Points; public int Hit(int amount) => Points -= amount; public static implicit operator Armour(int points) => new() { Points = points }; public override string ToString() => $"armour {Points}"; }
struct Transform { public float X, Y; public Armour Armour; public string Name; }
class Entity : IHittable
{
    readonly int id = 7;
    public Transform Transform;
    public int? Target;
    public Layer Layer { get; private set; }
    public event Action<Entity, int> Hurt;
    public virtual int Hit(int amount) { Hurt?.Invoke(this, amount); return id - amount; }
    public bool IsMissing() => this is null;
    public ref float X => ref Transform.X;
    public string this[int row, string column = "c"] => $"{row}{column}";
    protected virtual string Update<T>(T delta) => $"entity {delta}";
}
class Player : Entity, IDamageable { public static string Kind => "player"; public override int Hit(int amount) => -base.Hit(amount); protected override string Update<T>(T delta) => $"player {typeof(T).Name}"; }
class Singleton<T> where T : class { public static T Instance { get; } = (T)Activator.CreateInstance(typeof(T), true); }
class Manager : Singleton<Manager> { Manager() { } }
class Pool<T> { public static int Count; public class Entry<U> { public T Key; public U[] Values; } public static string Describe<U>(T a, U b) => $"{typeof(T).Name} {typeof(U).Name} {++Count}"; }
struct Growing<T> { public static string Name(int depth) => depth == 0 ? typeof(T).ToString() : Growing<Growing<T>[]>.Name(depth - 1); }
delegate int ByRef<T>(ref T self, int amount);
delegate bool HasValue(ref int? self);
delegate ref float Locator(Entity entity);
delegate Type OfReference(TypedReference reference);
delegate void Setter<T, V>(ref T target, V value);

static class Commands
{
    public static string Optional(int a = 3, Layer layer = Layer.Air, string text = null, decimal cost = 1.5m, DateTime when = default, int? count = 4, Armour armour = default) => $"{a} {layer} {text} {cost} {when.Ticks} {count} {armour}";
    public static bool Outs(ref Armour armour, out string text, ref int? count, in long wide) { armour.Points++; text = $"{wide}"; count = count is null ? 1 : null; return true; }
    public static double Widened(long a, double b, Layer c, int d) => a + b + (int)c + d;
    public static string Many(byte a, float b, Transform c, double d, short e, Guid f, decimal g, char h, bool i, long j, float k, object l, (int, float) m, Half n, Int128 o, nint p) => $"{a} {b} {c.Name} {d} {e} {f} {g} {h} {i} {j} {k} {l} {m} {n} {o} {p}";
    public static unsafe int* Next(int* pointer) => pointer + 1;
    public static int Length(ReadOnlySpan<char> text) => text.Length;
    public static string Extension(this Entity entity, int n) => $"{entity is null} {n}";
    public static string OfObject(object value) => $"[{value}]";
    public static async Task<T> Later<T>(T value) { await Task.Yield(); return value; }
}

static class Program
{
    const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.FlattenHierarchy;

    static void Show<T>(Func<T> test, [CallerLineNumber] int line = 0)
    {
        try { Console.WriteLine($"{line}: {test()}"); }
        catch (Exception error) { Console.WriteLine($"{line}: {error.GetType().Name}: {error.Message} {error.InnerException?.GetType().Name}"); }
    }

    static MethodInfo Method<T>(string name) => typeof(T).GetMethod(name, Any);
    static MethodInfo Command(string name) => typeof(Commands).GetMethod(name);
    static string List(IEnumerable items) => string.Join(", ", items.Cast<object>());
    static string Current<T>() => $"{MethodBase.GetCurrentMethod()} {new StackFrame(0).GetMethod()} {Assembly.GetCallingAssembly() == typeof(Program).Assembly}";

    static void Delegates()
    {
        Show(() => Method<Entity>("Hit").CreateDelegate<Func<Entity, int, int>>()(new Player(), 1));
        Show(() => Method<IHittable>("Hit").CreateDelegate<Func<IHittable, int, int>>()(new Armour { Points = 9 }, 1));
        Show(() => Method<Entity>("Hit").CreateDelegate<Func<Entity, int, int>>()(null, 1));
        Show(() => { Armour a = 5; Method<Armour>("Hit").CreateDelegate<ByRef<Armour>>()(ref a, 2); return a; });
        Show(() => { object a = (Armour)5; var hit = Method<IHittable>("Hit").CreateDelegate<Func<int, int>>(a); hit(1); return $"{a} {hit.Method.DeclaringType} {hit.Target == a}"; });
        Show(() => { int? n = 1; return typeof(int?).GetMethod("get_HasValue").CreateDelegate<HasValue>()(ref n); });
        Show(() => Method<Entity>("IsMissing").CreateDelegate<Func<bool>>(null)());
        Show(() => Command("Extension").CreateDelegate<Func<int, string>>(null)(1) + new Func<int, string>(((Entity)null).Extension)(2));
        Show(() => Command("OfObject").CreateDelegate<Func<string>>(4)());
        Show(() => Command("OfObject").CreateDelegate<Func<int, string>>());
        Show(() => Method<Entity>("get_Layer").CreateDelegate<Func<Player, ushort>>()(new Player()));
        Show(() => Method<Entity>("Update").MakeGenericMethod(typeof(float)).CreateDelegate<Func<float, string>>(new Player())(1));
        Show(() => Delegate.CreateDelegate(typeof(Func<int, int>), new Player(), "hit", ignoreCase: true).DynamicInvoke((byte)2));
        Show(() => Delegate.CreateDelegate(typeof(Func<int, int, string>), typeof(Pool<>), "Describe"));
        Show(() => { var e = new Entity(); Method<Entity>("get_X").CreateDelegate<Locator>()(e) = 2; return typeof(Entity).GetProperty("X").GetValue(e); });
        Show(() => { OfReference of = r => __reftype(r); long n = 0; return of(__makeref(n)); });
        Show(() => { Func<int, int> f = new Player().Hit; var g = new Func<int, int>(f); return $"{g(1)} {g.Method.Name} {g.Target == (object)f} {f == f.Method.CreateDelegate<Func<int, int>>(f.Target)}"; });
        Show(() => ((Func<int, int>)Activator.CreateInstance(typeof(Func<int, int>), new Entity(), Method<Entity>("Hit").MethodHandle.GetFunctionPointer()))(3));
        Show(() => { var e = new Entity(); string log = ""; Action<object, int> on = (_, n) => log += n; EventInfo hurt = typeof(Entity).GetEvent("Hurt"); var handler = Delegate.CreateDelegate(hurt.EventHandlerType, on.Target, on.Method); hurt.AddEventHandler(e, handler); hurt.AddEventHandler(e, handler); e.Hit(1); hurt.RemoveEventHandler(e, handler); e.Hit(2); return log; });
        Show(() => { Func<string> a = Current<int>, b = Current<int>, c = Current<string>, d = Current<object>; return $"{a == b} {a == c} {c == d} {c.Method} {(a + c + d - c).GetInvocationList().Length}"; });
        Show(() => Unsafe.As<Func<object, int, int>>(Method<Entity>("Hit").CreateDelegate<Func<Entity, int, int>>())(new Player(), 3));
        Show(() => { unsafe { return ((delegate*<Entity, int, int>)Method<Entity>("Hit").MethodHandle.GetFunctionPointer())(new Entity(), 1) + ((delegate*<int, string, string>)Method<Pool<int>>("Describe").MakeGenericMethod(typeof(string)).MethodHandle.GetFunctionPointer())(1, ""); } });
    }

    static void Invocation()
    {
        Show(() => Command("Optional").Invoke(null, Enumerable.Repeat(Type.Missing, 7).ToArray()));
        Show(() => Command("Optional").Invoke(null, new object[7]));
        Show(() => List(Command("Optional").GetParameters().Select(p => $"{p.DefaultValue?.GetType().Name}={p.RawDefaultValue}")));
        Show(() => { object armour = (Armour)1; object[] a = [armour, 5, null, 2L]; a[1] = null; Command("Outs").Invoke(null, a); return List(a) + armour; });
        Show(() => Command("Widened").Invoke(null, ['a', 1.5f, (ushort)2, Layer.Air]));
        Show(() => Command("Widened").Invoke(null, [1.0, 1, 1, 1]));
        Show(() => Command("Many").Invoke(null, [(byte)1, 2f, new Transform { Name = "t" }, 4.0, (short)-5, Guid.AllBitsSet, 7m, 'h', true, 10L, 11f, "l", (13, 13.5f), (Half)14, Int128.MinValue, (nint)16]));
        Show(() => { unsafe { return (long)Pointer.Unbox(Command("Next").Invoke(null, [Pointer.Box((void*)8, typeof(int*))])); } });
        Show(() => Command("Length").Invoke(null, [null]));
        Show(() => { object a = (Armour)5; Method<Armour>("Hit").Invoke(a, [1]); Method<IHittable>("Hit").Invoke(a, [1]); MethodInvoker.Create(Method<Armour>("Hit")).Invoke(a, 1); return a; });
        Show(() => $"{typeof(int?).GetProperty("Value").GetValue(4)} {typeof(int?).GetMethod("GetValueOrDefault", []).Invoke(5, null)} {typeof(int?).GetConstructors()[0].Invoke([6])} {Activator.CreateInstance(typeof(int?)) is null}");
        Show(() => Method<Entity>("Update").MakeGenericMethod(typeof(Transform)).Invoke(new Player(), [null]));
        Show(() => Method<Entity>("Hit").Invoke("wrong", [1]));
        Show(() => typeof(IDamageable).GetMethod("Tagged").MakeGenericMethod(typeof(Layer?)).Invoke(new Player(), [Layer.All]));
        Show(() => typeof(IDamageable).GetMethod("get_Kind").Invoke(null, null));
        Show(() => List(typeof(Player).GetInterfaceMap(typeof(IDamageable)).TargetMethods.Select(m => $"{m.DeclaringType}.{m.Name}").Order()));
        Show(() => typeof(Entity).InvokeMember("Item", BindingFlags.GetProperty | BindingFlags.OptionalParamBinding, null, new Entity(), [1, Type.Missing]));
        Show(() => typeof(Manager).GetProperty("Instance", Any).GetValue(null));
        Show(() => { var task = (Task)Command("Later").MakeGenericMethod(typeof(Armour)).Invoke(null, [(Armour)3]); return task.GetType().GetProperty("Result").GetValue(task); });
        Show(() => { var e = (Entity)RuntimeHelpers.GetUninitializedObject(typeof(Player)); int before = e.Hit(0); typeof(Player).GetConstructor([]).Invoke(e, null); return $"{before} {e.Hit(0)}"; });
        Show(() => Method<Pool<int[]>>("Describe").MakeGenericMethod(typeof(Span<int>)));
        Show(() => $"{typeof(string).GetConstructor([typeof(char), typeof(int)]).Invoke(['a', 2])} {((Array)Activator.CreateInstance(typeof(Armour[,]), 2, 3)).Length} {typeof(int[]).GetMethod("Get").Invoke(new[] { 4 }, [0])} {((int[][])Activator.CreateInstance(typeof(int[][]), 2, 3))[1].Length}");
    }

    static void FieldsAndTypes()
    {
        Show(() => { var e = new Entity(); typeof(Entity).GetField("id", Any).SetValue(e, (short)9); typeof(Entity).GetField("Target").SetValue(e, 3); typeof(Entity).GetProperty("Layer").SetValue(e, (ushort)3); return $"{e.Hit(0)} {e.Target} {e.Layer}"; });
        Show(() => { Transform t = default; typeof(Transform).GetField("Name").SetValueDirect(__makeref(t), "direct"); return typeof(Transform).GetField("Name").GetValueDirect(__makeref(t)); });
        Show(() => { var e = new Entity(); TypedReference r = TypedReference.MakeTypedReference(e, [typeof(Entity).GetField("Transform"), typeof(Transform).GetField("Armour")]); __refvalue(r, Armour).Points = 4; return e.Transform.Armour; });
        Show(() => { object t = new Transform(); typeof(Transform).GetField("Y").SetValue(t, 2); object copy = RuntimeHelpers.GetObjectValue(t); typeof(Transform).GetField("Y").SetValue(t, null); return $"{((Transform)copy).Y} {t.Equals(default(Transform))}"; });
        Show(() => { typeof(Pool<string>).GetField("Count").SetValue(null, 4); return $"{Pool<string>.Count} {Pool<object>.Count} {typeof(Pool<>).GetField("Count").FieldType}"; });
        Show(() => { typeof(Singleton<Manager>).GetFields(Any)[0].SetValue(null, null); return 0; });
        Show(() => { Type t = Type.GetType("Pool`1+Entry`1[[System.Collections.Generic.List`1[[Layer]], mscorlib],[System.Int32[,], netstandard]]", true); return $"{t} {t.DeclaringType} {List(t.GetFields().Select(f => f.FieldType.Name))}"; });
        Show(() => { var list = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(typeof(Layer?))); list.Add(null); list.Add(Enum.ToObject(typeof(Layer), 3)); return List(list) + list.IndexOf(Layer.Air | Layer.Ground); });
        Show(() => { Array a = Array.CreateInstance(typeof(Layer), [2], [5]); a.SetValue(Layer.Air, 6); return $"{a.GetType()} {List(a)} {List(Enum.GetValues(typeof(Layer)))} {Convert.ChangeType(Layer.All, typeof(long))}"; });
        Show(() => List(AppDomain.CurrentDomain.GetAssemblies().Where(a => a == typeof(Player).Assembly).SelectMany(a => a.GetTypes()).Where(t => !t.IsAbstract && typeof(IHittable).IsAssignableFrom(t)).Select(t => t.Name).Order()));
        Show(() => $"{Method<Player>("Hit").GetBaseDefinition().DeclaringType} {Method<Player>("IsMissing") == Method<Entity>("IsMissing")} {MethodBase.GetMethodFromHandle(Method<Pool<long>>("Describe").MethodHandle, typeof(Pool<long>).TypeHandle)} {typeof(Player).Module.ResolveMethod(Method<Player>("Hit").MetadataToken)}");
        Show(() => $"{Marshal.SizeOf<Transform>()} {Marshal.OffsetOf<Transform>("Name")} {RuntimeHelpers.SizeOf(typeof(Layer?).TypeHandle)} {Command("Later").GetCustomAttribute<AsyncStateMachineAttribute>().StateMachineType.IsGenericTypeDefinition}");
        Show(() => $"{TypeDescriptor.GetConverter(typeof(Layer?)).ConvertFromInvariantString("Ground, Air")} {List(TypeDescriptor.GetProperties(new Player()).Cast<PropertyDescriptor>().Select(p => p.Name).Order())}");
        Show(() => Growing<byte>.Name(4) + Current<Layer>());
        Show(() => { RuntimeHelpers.PrepareMethod(Method<Entity>("Hit").MethodHandle); RuntimeHelpers.RunClassConstructor(typeof(Singleton<Player>).TypeHandle); return Method<Entity>("IsMissing").GetMethodBody().GetILAsByteArray()[0]; });
    }

    static void MadeAtRunTime()
    {
        ParameterExpression place = Expression.Parameter(typeof(Transform).MakeByRefType()), value = Expression.Parameter(typeof(float));
        Expression assign = Expression.Block(typeof(void), Expression.Assign(Expression.Field(place, "X"), value));
        foreach (bool interpreted in new[] { false, true })
        {
            Show(() => { Transform t = default; Expression.Lambda<Setter<Transform, float>>(assign, place, value).Compile(interpreted)(ref t, 2); return t.X; });
            Show(() => { object[] a = [new Transform(), 3f]; Expression.Lambda(assign, place, value).Compile(interpreted).DynamicInvoke(a); return ((Transform)a[0]).X; });
            Show(() => { var t = Expression.Variable(typeof(Transform)); return Expression.Lambda<Func<float>>(Expression.Block([t], Expression.Invoke(Expression.Lambda(assign, place, value), t, Expression.Constant(4f)), Expression.Field(t, "X"))).Compile(interpreted)(); });
            Show(() => { var all = Enumerable.Range(0, 16).Select(_ => Expression.Parameter(typeof(int))).ToArray(); return Expression.Lambda(all.Aggregate<Expression>(Expression.Add), all).Compile(interpreted).DynamicInvoke([.. Enumerable.Range(0, 16).Cast<object>()]); });
        }
        Show(() => { Type t = Expression.GetDelegateType(typeof(Armour).MakeByRefType(), typeof(int), typeof(int)); object[] a = [(Armour)5, 1]; Method<Armour>("Hit").CreateDelegate(t).DynamicInvoke(a); return $"{a[0]} {t.GetMethod("Invoke")} {t.BaseType}"; });
        Show(() => Command("Length").CreateDelegate(Expression.GetDelegateType(typeof(ReadOnlySpan<char>), typeof(int))).GetType().GetMethod("Invoke"));
        Show(() => { unsafe { return (long)Pointer.Unbox(Command("Next").CreateDelegate(Expression.GetDelegateType(typeof(int*), typeof(int*))).DynamicInvoke(Pointer.Box((void*)8, typeof(int*)))); } });
        Show(() => { dynamic map = new Dictionary<string, int> { ["a"] = 4 }; map.TryGetValue("a", out int found); dynamic armour = (Armour)5; armour.Hit(found); return $"{armour}"; });
        Show(() => List(new[] { new Entity { Target = 2 }, new Player() }.AsQueryable().Where(e => e.Target != 2).GroupBy(e => e.Layer).Select(g => new { g.Key, Sum = g.Sum(e => e.Hit(1)) })));
        Show(() =>
        {
            var method = new DynamicMethod("base", typeof(int), [typeof(Entity), typeof(int)], typeof(Entity), true);
            ILGenerator il = method.GetILGenerator();
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldarg_1); il.Emit(OpCodes.Stfld, typeof(Entity).GetField("id", Any));
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldc_I4_1); il.Emit(OpCodes.Call, Method<Entity>("Hit")); il.Emit(OpCodes.Ret);
            return method.CreateDelegate<Func<int, int>>(new Player())(50);
        });
    }

    static void Main()
    {
        Delegates();
        Invocation();
        FieldsAndTypes();
        MadeAtRunTime();
    }
}
