// Calls that an optimizer would like to resolve early, and static constructors that it would like to forget.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

interface ISource<out T> { T Get(); string Who() => $"source of {typeof(T).Name}"; }
interface IDrain<in T> { string Take(T item); }
sealed class Both : ISource<string>, ISource<Version>, IDrain<object>, IDrain<IComparable>
{
    string ISource<string>.Get() => "text";
    Version ISource<Version>.Get() => new(1, 2);
    string IDrain<object>.Take(object item) => "object";
    string IDrain<IComparable>.Take(IComparable item) => "comparable";
}
struct Boxed<T>(T value) : ISource<T> { int calls; public T Get() { calls++; return value; } public override string ToString() => $"{calls++}"; }

interface IStep { int Count { get; set; } void Step() => Count++; string Name<T>() => $"default {typeof(T).Name}"; }
interface ILeap : IStep { void IStep.Step() => Count += 10; }
interface IAgain : ILeap { abstract void IStep.Step(); }
struct Stepper : IStep { public int Count { get; set; } }
struct Leaper : ILeap { public int Count { get; set; } public string Name<T>() => $"leaper {typeof(T).Name} {Count++}"; }
class Stander : IAgain { public int Count { get; set; } void IStep.Step() => Count--; }

class Top { public virtual string M() => "top"; public virtual string G<T>() => "top"; public Top() => Early = M(); public string Early; }
class Middle : Top { public new virtual string M() => "middle"; public override string G<T>() => $"middle {typeof(T).Name} {base.G<int>()}"; }
sealed class Bottom : Middle { public override string M() => "bottom"; }
sealed class Sibling : Top { readonly string name = "set"; public sealed override string M() => name; }
class Listed : List<int>, IEnumerable<int> { IEnumerator<int> IEnumerable<int>.GetEnumerator() { yield return -1; } }
class Inherits : Listed;
enum Small : sbyte { Low = -1, High = 1 }

interface IGreets { string Greet(int times); }
[DynamicInterfaceCastableImplementation] interface IGreetsAnyway : IGreets { string IGreets.Greet(int times) => $"{GetType().Name} x{times}"; }
sealed class Chameleon(bool willing) : IDynamicInterfaceCastable
{
    public bool Willing = willing;
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool shouldThrow) => Willing && type.Equals(typeof(IGreets).TypeHandle);
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IGreetsAnyway).TypeHandle;
}

static class Log { public static string Text = ""; public static int Shared; public static int Add(string what) { Text += what + " "; return ++Shared; } }
class Precise<T> { static Precise() => Log.Add(typeof(T).Name); public static int Nothing() => 1; public static int Field; }
struct PreciseStruct { static PreciseStruct() => Log.Add("struct"); public int Value; public int Get() => Value; }
interface IPrecise { static IPrecise() => Log.Add("interface"); int Get() => 1; }
class UsesPrecise : IPrecise;
class Parent { static Parent() => Log.Add("parent"); public static void Touch() { } }
class Child : Parent { static Child() => Log.Add("child"); }
class Unused { static Unused() => Log.Add("unused"); }
class Failing { static Failing() { Log.Add("failing"); throw new FormatException(); } public static int Field; public static void Nothing() { } }
class Cycle { public static readonly int Before = Peek(), Value = 5, After = Peek(); static Cycle() { } public static int Peek() { int sum = 0; for (int i = 0; i < 5000; i++) sum += Read(); return sum; } static int Read() => Value; }
class Filled { public static readonly int[] Items = [1, 2]; public static readonly Top Thing = new Bottom(); public static readonly (int, string) Pair = (3, "p"); public static readonly object Nothing; static Filled() { } }
class PerThread { [ThreadStatic] public static int Value = Log.Add("thread"); static PerThread() { } }

static class Program
{
    static void Show<T>(Func<T> test, [CallerLineNumber] int line = 0)
    {
        for (int round = 0; round < 3; round++)
        {
            string result;
            try { result = $"{test()}"; }
            catch (Exception error) { result = $"{error.GetType().Name} {error.InnerException?.GetType().Name}"; }
            if (round != 1) Console.WriteLine($"{line}: {result} {Log.Text}");
            Log.Text = "";
        }
    }

    static int Steps<T>(T thing) where T : IStep { thing.Step(); thing.Step(); thing.Name<T>(); return thing.Count; }
    static string Tests<T>(T value) => $"{value is int} {value is Enum} {value is IComparable} {value is null} {value is int?} {value is ValueType} {(value as IFormattable)?.ToString()} {value?.GetType().Name}";
    static TTo Cast<TFrom, TTo>(TFrom value) => (TTo)(object)value;
    static bool SameBox<T>(T value) { object a = value, b = value; return ReferenceEquals(a, b); }
    static void Put<T>(T[] items, T value) => items[0] = value;
    static string Call<T>(T[] items) => items[0].ToString();
    static string Replace<T>(ref T place, T other) where T : IComparable<T> => $"{place.CompareTo(place = other)}";
    static string Catch<T>(Exception error) where T : Exception { try { throw error; } catch (T) { return "mine"; } catch { return "other"; } }

    static void Main()
    {
        Show(() => { ISource<object> s = (ISource<string>)new Both(); return $"{s.Get()} {s.Who()} {((ISource<ICloneable>)(ISource<Version>)new Both()).Get()}"; });
        Show(() => $"{((IDrain<string>)(object)new Both()).Take("")} {((IDrain<IComparable>)new Both()).Take(1)}");
        Show(() => { ISource<object> s = new Boxed<string>("v"); s.Get(); s.Get(); return $"{s} {s} {s.Who()} {(object)new Boxed<int>(1) is ISource<object>}"; });
        Show(() => { var b = new Boxed<int>(1); Func<int> get = b.Get; get(); get(); return $"{b.ToString()} {get.Target}"; });
        Show(() => $"{Steps(new Stepper())} {Steps(new Leaper())} {Steps<IStep>(new Leaper())} {Steps(new Stander())}");
        Show(() => { IStep s = new Leaper(); Func<string> name = s.Name<Small>; Action step = s.Step; step(); return name() + name() + ((IStep)new Stepper()).Name<string>(); });
        Show(() => { Top t = new Bottom(); return $"{t.M()} {((Middle)t).M()} {t.G<long>()} {t.Early} {new Sibling().Early}"; });
        Show(() => { Top t = Log.Shared % 2 < 2 ? new Sibling() : new Bottom(); Top u = Log.Shared < 0 ? new Sibling() : new Top(); return t.M() + u.M(); });
        Show(() => { Sibling none = null; return ((Top)none).M(); });
        Show(() => { int sum = 0; foreach (int x in (IEnumerable<int>)new Inherits { 5 }) sum += x; foreach (int x in new Inherits { 5 }) sum += x * 10; return sum; });
        Show(() => { IList<object> list = new[] { "a" }; return $"{list[0]} {list.Contains(1)} {list.IsReadOnly} {list.GetEnumerator().GetType().Name}"; });
        Show(() => { IList<object> list = new[] { "a" }; return list[0] = 1; });
        Show(() => $"{((IList<byte>)(object)new[] { Small.Low })[0]} {((IEnumerable<uint>)(object)new[] { -1 }).First()} {(object)new int[0] is float[]} {(object)new bool[0] is byte[]} {(object)new char[0] is ushort[]}");
        Show(() => { Func<string, object> f = (Func<object, string>)(x => $"{x}!"); return $"{f("a")} {f is Func<object, string>} {f.GetType() == typeof(Func<string, object>)}"; });
        Show(() => { Action<string> a = (Action<object>)(_ => { }); return a + (Action<string>)(_ => { }); });
        Show(() => { var c = new Chameleon(true); bool first = (object)c is IGreets; string greeting = ((IGreets)(object)c).Greet(2); c.Willing = false; return $"{first} {greeting} {(object)c is IDisposable}"; });
        Show(() => (IGreets)(object)new Chameleon(false));
        Show(() => string.Concat(Array.ConvertAll(new object[] { new Chameleon(false), "", new Chameleon(true), "", new Chameleon(false), null, new Chameleon(true) }, item => item is IGreets)));
        Show(() => Tests(1) + Tests<int?>(null) + Tests<int?>(2) + Tests(Small.Low) + Tests<Small?>(Small.High) + Tests("s") + Tests<object>(1));
        Show(() => $"{Cast<Small, sbyte>(Small.Low)} {Cast<sbyte, Small>(1)} {Cast<int, int?>(1)} {Cast<int?, int>(2)} {Cast<int?, long?>(null)} {Cast<int?, string>(null)} {Cast<int, IComparable>(3)}");
        Show(() => Cast<int, uint>(1)); Show(() => Cast<int?, int>(null)); Show(() => Cast<sbyte, Small?>(1)); Show(() => Cast<Small?, sbyte>(Small.Low)); Show(() => Cast<Small?, sbyte?>(Small.Low));
        Show(() => $"{SameBox(1)} {SameBox<int?>(null)} {SameBox("s")}");
        Show(() => { int? none = null; return none.GetType(); });
        Show(() => { Top[] items = new Sibling[1]; Put(items, new Sibling()); Put(items, null); Put(items, new Top()); return 0; });
        Show(() => { object[] items = new[] { "a" }; string text = Call(items); ref object place = ref items[0]; return text; });
        Show(() => { object[][] jagged = new string[1][]; jagged[0] = new string[1]; jagged[0] = new object[1]; return 0; });
        Show(() => { object[,] grid = new string[1, 1]; grid[0, 0] = "a"; grid[0, 0] = 1; return 0; });
        Show(() => new Span<object>(new string[1]).Length);
        Show(() => { string s = "a"; int n = 1; return Replace(ref s, "b") + Replace(ref n, 2); });
        Show(() => Catch<ArgumentException>(new ArgumentNullException()) + Catch<FormatException>(new ArgumentException()) + Catch<NullReferenceException>(null));

        Show(() => { Log.Add("a"); int n = Precise<int>.Nothing(); Log.Add("b"); return n + Precise<string>.Nothing() + Precise<object>.Nothing(); });
        Show(() => { int before = Log.Shared; _ = Precise<long>.Field; return Log.Shared - before; });
        Show(() => { for (int i = 0; i < 3; i++) { Log.Add($"{i}"); if (i == 1) Precise<byte>.Field += Log.Add("value"); } return 0; });
        Show(() => { Precise<char>.Field = Log.Add("stored"); return 0; });
        Show(() => { PreciseStruct s = default; Log.Add("made"); s.Value++; return s.Get(); });
        Show(() => { IPrecise p = new UsesPrecise(); Log.Add("made"); return p.Get(); });
        Show(() => { Child.Touch(); Log.Add("touched"); _ = new Child(); _ = new Unused(); return 0; });
        Show(() => { Func<int> f = Precise<Top>.Nothing; Log.Add("bound"); return f(); });
        Show(() => { try { Failing.Nothing(); } catch (TypeInitializationException) { Log.Add("caught"); } return Failing.Field; });
        Show(() => $"{Cycle.Before} {Cycle.After} {Cycle.Peek()}");
        Show(() => $"{Filled.Items[0]++} {Filled.Items.Length} {Filled.Thing.G<int>()} {Filled.Pair.Item2} {Filled.Nothing is null} {Filled.Thing.Early += "!"}");
        Show(() => { int other = -1; var thread = new System.Threading.Thread(() => other = PerThread.Value); bool isSet = PerThread.Value != 0; thread.Start(); thread.Join(); return $"{isSet} {other}"; });
    }
}
