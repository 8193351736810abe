// Built twice: plain, and with V2. Each class whose name ends in Case is one kind of edit. Its Run applies the
// second build to the running first one, and checks what it then does.
// Usage: Edits.dll SECOND.dll CASE
using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;
using Graft;
using static Script;

[assembly: MetadataUpdateHandler(typeof(HandlersCase.Handler))]

static class Script
{
#if V2
    public const int Build = 2;
#else
    public const int Build = 1;
#endif
    static string second;

    static void Main(string[] args)
    {
        second = args[0];
        Type.GetType(args[1]).GetMethod("Run").CreateDelegate<Action>()();
        Console.WriteLine("ok");
    }

    static void Apply(string path, bool withSymbols) =>
        HotUpdate.Apply(File.ReadAllBytes(path), withSymbols ? File.ReadAllBytes(Path.ChangeExtension(path, "pdb")) : null);

    public static void Update(bool withSymbols = false) => Apply(second, withSymbols && File.Exists(Path.ChangeExtension(second, "pdb")));
    public static void RollBack() => Apply(typeof(Script).Assembly.Location, false);

    public static void Expect(object expected, object actual, [CallerLineNumber] int line = 0)
    {
        if ($"{expected}" != $"{actual}")
            Console.WriteLine($"line {line}: expected {expected}, got {actual}");
    }

    // Often enough for the code to be optimized, where the thresholds are low.
    public static T Hot<T>(Func<T> function)
    {
        for (int i = 0; i < 100; i++)
            function();
        return function();
    }

    // What something gives before the patch, after it, after rolling back, and after patching again.
    public static void Alternates<T>(object first, object second, Func<T> function, [CallerLineNumber] int line = 0)
    {
        for (int round = 0; round < 2; round++)
        {
            Expect(first, Hot(function), line);
            Update();
            Expect(second, function(), line);
            Expect(second, Hot(function), line);
            RollBack();
        }
    }

    public static string Names(IEnumerable<MemberInfo> members) => string.Join(" ", members.Select(m => m.Name).Order());
}

static class BodiesCase
{
    class Gauge
    {
        public int Level = Build * 10;
        public virtual int Read() => Level + Build;
        public static int operator +(Gauge gauge, int more) => more * Build;
    }

    struct Point
    {
        public override string ToString() => "point" + Build;
    }

    static int Guarded()
    {
#if V2
        try { throw new InvalidOperationException("x"); }
        catch (ArgumentException) { return -1; }
        catch (Exception e) when (e.Message == "x") { return 2; }
        finally { GC.KeepAlive(null); }
#else
        return 1;
#endif
    }

    public static void Run()
    {
        var old = new Gauge();
        object boxed = new Point();
        Alternates("11 10 3 point1 1", "12 20 6 point2 2", () => $"{old.Read()} {new Gauge().Level} {old + 3} {boxed} {Guarded()}");
    }
}

static class GenericBodiesCase
{
    class Pool<T>
    {
        public string Describe<U>(U item) => $"{typeof(T).Name}{item}{Build}";
#if V2
        static readonly string Label = typeof(T).Name + "!";
        T last;
        T Remember(T item) => last = item;
        public string Keep(T item) => $"{Label}{Remember(item)}{last}";
#else
        public string Keep(T item) => "";
#endif
    }

    public static void Run()
    {
        var numbers = new Pool<int>();
        var texts = new Pool<string>();
        Alternates("Int32a1 String51  ", "Int32a2 String52 Int32!77 String!xx",
                   () => $"{numbers.Describe("a")} {texts.Describe(5)} {numbers.Keep(7)} {texts.Keep("x")}");
    }
}

static class RunningMethodCase
{
    static int Callee() => Build;

    static string Straddle()
    {
        Update();
        return $"{Build} {Callee()}";
    }

    public static void Run() => Expect("1 2", Straddle());
}

static class MainLoopCase
{
    static volatile int seen;
    static volatile bool stop;
    static long rounds;

    static int Step() => Build;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Present(int value)
    {
        seen = value;
        Interlocked.Increment(ref rounds);
    }

    static void Loop()
    {
        while (!stop)
            Present(Step());
    }

    static int SeenAfter(int more)
    {
        for (long end = Interlocked.Read(ref rounds) + more; Interlocked.Read(ref rounds) < end;)
            Thread.Sleep(1);
        return seen;
    }

    public static void Run()
    {
        var thread = new Thread(Loop);
        thread.Start();
        Expect(1, SeenAfter(300_000));
        Update();
        Expect(2, SeenAfter(3));
        RollBack();
        Expect(1, SeenAfter(3));
        stop = true;
        thread.Join();
    }
}

static class AddedTypesCase
{
    interface IShape { int Area(); }
    class Base { public virtual string Name() => "base"; }

#if V2
    sealed record Square(int Side) : IShape { public int Area() => Side * Side; }
    struct Pair<T> { public T First, Second; }
    enum Size : byte { Small = 3 }
    delegate int Measure(IShape shape);
    class Heir : Base { public override string Name() => "heir"; }

    [DllImport("libc", EntryPoint = "abs")]
    static extern int Absolute(int value);

    static string Make()
    {
        Measure measure = shape => shape.Area();
        var pairs = new List<Pair<long>> { new() { First = 1, Second = 2 } };
        return $"{new Square(3)} {measure(new Square(3))} {pairs[0].Second} {Size.Small} {((Base)new Heir()).Name()} {Absolute(-4)}";
    }
#else
    static string Make() => "";
#endif

    public static void Run() => Alternates("", "Square { Side = 3 } 9 2 Small heir 4", Make);
}

static class OverridesCase
{
    interface IGreeter { string Greet() => "default"; }

    class Animal
    {
        public virtual string Sound() => "animal";
        public virtual string Echo<T>() => "animal";
    }

    class Dog : Animal, IGreeter
    {
#if V2
        public override string Sound() => "dog";
        public override string Echo<T>() => "dog";
        string IGreeter.Greet() => "dog";
#endif
    }

    sealed class Puppy : Dog;

    sealed class Cat : Animal
    {
#if !V2
        public override string Sound() => "cat";
#endif
    }

    struct Coin
    {
#if V2
        public override string ToString() => "coin";
#endif
    }

    static string Show<T>(T value) => value.ToString();

    public static void Run()
    {
        Animal puppy = new Puppy();
        var cat = new Cat();
        Alternates("animal animal default cat OverridesCase+Coin", "dog dog dog animal coin",
                   () => $"{puppy.Sound()} {puppy.Echo<int>()} {((IGreeter)puppy).Greet()} {cat.Sound()} {Show(new Coin())}");
    }
}

static class AddedVirtualsCase
{
#if V2
    interface IUnit { int Cost(); int Range(); }
    abstract class Unit { public virtual int Speed() => 1; public abstract int Armour(); public virtual int Level() => 6; }
    class Scout : Unit, IUnit { public override int Speed() => 2; public override int Armour() => 3; public int Cost() => 4; public int Range() => 5; }
    static string Ask(Unit unit) => $"{unit.Speed()}{unit.Armour()}{((IUnit)unit).Cost()}{((IUnit)unit).Range()}{unit.Level()}";
#else
    interface IUnit;
    abstract class Unit { public virtual int Level() => 6; }
    class Scout : Unit, IUnit { public int Cost() => 4; }
    static string Ask(Unit unit) => $"{((Scout)unit).Cost()}{unit.Level()}";
#endif

    public static void Run()
    {
        var scout = new Scout();
        Alternates("46", "23456", () => Ask(scout));
    }
}

static class InstanceFieldsCase
{
    class Hero
    {
        public int Health = 5;
#if V2
        public long Gold = 100;
        public (string, int) Title;
        public object Pet;
        public string Earn() => $"{Health} {Interlocked.Increment(ref Gold)} {Title.Item2 += 2}";
        public WeakReference Adopt() => new(Pet = new object[] { this });
#else
        public string Earn() => "";
        public WeakReference Adopt() => null;
#endif
        public Hero Clone() => (Hero)MemberwiseClone();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference[] Strays() => Enumerable.Range(0, 500).Select(_ => new Hero().Adopt()).ToArray();

    public static void Run()
    {
        var old = new Hero { Health = 7 };
        Update();
        Expect("7 101 2", old.Earn());
        Expect("5 101 2", new Hero().Earn());
        WeakReference pet = old.Adopt();
        WeakReference[] strays = Strays();
        GC.Collect();
        Expect(true, pet.IsAlive);
        Expect(true, strays.Count(stray => stray.IsAlive) < 50);
        Expect("7 102 4", old.Clone().Earn());
        RollBack();
        Update();
        Expect("7 102 4", old.Earn());
    }
}

static class RetypedFieldsCase
{
    class Hero
    {
#if V2
        public long Score;
        public static readonly int Limit = 8;
#else
        public int Score;
        public const int Limit = 4;
#endif
    }

    static string Add(Hero hero) => $"{hero.Score += 3} {Hero.Limit}";

    public static void Run()
    {
        var hero = new Hero();
        Expect("3 4", Add(hero));
        Update();
        Expect("3 8", Add(hero));
        RollBack();
        Expect("6 4", Add(hero));
    }
}

static class StaticsCase
{
    static readonly List<string> log = [];

    static int Note(string name, int value)
    {
        log.Add(name);
        return value;
    }

    class Used
    {
        public static int Kept = Note("kept", Build);
        static readonly string Text = $"{Kept}!";
#if V2
        static readonly int Added = Note("added", Kept + 40);
        static readonly string Formatted = $"{Added}?";
        static readonly List<int> Listed = [Added, 2];
        static readonly string Chosen = Kept switch { 1 => "one", 2 => "two", _ => "many" };
        static readonly DateOnly Day = new(2000, 1, 2);
        static readonly Func<int> Deferred = () => Added;
        static readonly int Guarded;
        [ThreadStatic]
        static int perThread;
        public static string Read() => $"{Formatted} {Listed.Sum()} {Chosen} {Day.Day} {Deferred()} {Guarded} {++perThread} {Text}";
#else
        public static string Read() => Text;
#endif
        static Used()
        {
            Note("constructor", 0);
#if V2
            try { Guarded = int.Parse("x"); }
            catch (FormatException) { Guarded = 9; }
#endif
        }
    }

    class Unused
    {
        public static int Kept = Note("unused", Build);
#if V2
        static int Added = Note("once", 5);
        public static int Read() => Added + Kept;
#else
        public static int Read() => Kept;
#endif
    }

    class Bare
    {
#if V2
        static readonly int Added = Note("bare", 6);
        public static int Read() => Added;
#else
        public static int Read() => 0;
#endif
    }

    public static void Run()
    {
        Expect("1! 0", $"{Used.Read()} {Bare.Read()}");
        // Native code that has inlined Read need not have started the class.
        System.Runtime.CompilerServices.RuntimeHelpers.RunClassConstructor(typeof(Bare).TypeHandle);
        Update();
        Expect("kept constructor added bare", string.Join(" ", log));
        Expect("41? 43 one 2 41 9 1 1!", Used.Read());
        Expect("7 6", Hot(() => $"{Unused.Read()} {Bare.Read()}"));
        RollBack();
        Update();
        Expect("41? 43 one 2 41 9 2 1!", Used.Read());
        Expect("kept constructor added bare unused once", string.Join(" ", log));
    }
}

static class ReturningStaticsCase
{
    class Early
    {
#if !V2
        static int count = 10;
        public static int Next() => ++count;
#else
        public static int Next() => 0;
#endif
    }

    class Late
    {
        static int other = 1;
#if !V2
        static int count = 20;
        public static int Next() => ++count;
#else
        public static int Next() => other;
#endif
    }

    public static void Run()
    {
        Expect(11, Early.Next());
        Update();
        Expect("0 1", $"{Early.Next()} {Late.Next()}");
        RollBack();
        Expect("12 21", $"{Early.Next()} {Late.Next()}");
    }
}

static class RemovedMembersCase
{
    class Tool
    {
#if !V2
        public int Wear = 3;
        public static string Gone() => "gone";
        public class Part;
#endif
    }

#if V2
    static Func<string> Grab() => null;
#else
    static Func<string> Grab() => () => Tool.Gone() + new Tool().Wear + new Tool.Part();
#endif

    static string Members() => Names(typeof(Tool).GetMembers(BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static));

    public static void Run()
    {
        Func<string> old = Grab();
        Update();
        Expect("gone0RemovedMembersCase+Tool+Part", old());
        Expect(".ctor", Members());
        Expect(null, Type.GetType("RemovedMembersCase+Tool+Part"));
        RollBack();
        Expect(".ctor Gone Part Wear", Members());
        Expect("gone3RemovedMembersCase+Tool+Part", old());
    }
}

static class RemovedImplementationsCase
{
    interface IWorn<T>
    {
#if !V2
        string Wear(T by);
        string Mend();
#endif
    }

    class Tool<T> : IWorn<T[]>, IWorn<int>
    {
#if !V2
        string IWorn<int>.Wear(int by) => $"worn by {by}";
        string IWorn<T[]>.Wear(T[] by) => "worn by many";
        public string Mend() => ", mended";
#endif
    }

#if V2
    static Func<IWorn<int>, IWorn<int[]>, string> Grab() => null;
#else
    static Func<IWorn<int>, IWorn<int[]>, string> Grab() => (one, many) => one.Wear(3) + one.Mend() + ", " + many.Wear([]);
#endif

    public static void Run()
    {
        var old = Grab();
        var tool = new Tool<int>();
        for (int round = 0; round < 2; round++)
        {
            Update();
            Expect("worn by 3, mended, worn by many", old(tool, tool));
            RollBack();
            Expect("worn by 3, mended, worn by many", old(tool, tool));
        }
    }
}

static class LambdasCase
{
#if V2
    static void ShiftsTheNumbers() => GC.KeepAlive(() => 0);
    static Func<int, int>[] Inserted() => [x => -x, x => x + 1, x => x * 2];
    static Func<int, int>[] Swapped() => [x => x * 2, x => x + 1];
    static Func<int, int>[] Unclear() => [x => 100, x => 200];
    static Func<int, int>[] Alike() => [x => x + 7, x => x + 1];
    static Func<int, int> Overloaded(int unused) => x => x + 9;
    static Func<string> Retyped() => () => "new";
#else
    static Func<int, int>[] Inserted() => [x => x + 1, x => x * 2];
    static Func<int, int>[] Swapped() => [x => x + 1, x => x * 2];
    static Func<int, int>[] Unclear() => [x => x + 3];
    static Func<int, int>[] Alike() => [x => x + 1, x => x + 1];
    static Func<int, int> Overloaded(int unused) => x => x + 1;
    static Func<int> Retyped() => () => 1;
#endif
    static Func<int, int> Overloaded(string unused) => x => x + 1;
    static Func<int, int> Edited() => x => x * 10 + Build;
    static Func<T, string> Generic<T>() => item => $"{item}{Build}";

    static string Call(params Func<int, int>[] functions) => string.Join(",", functions.Select(f => f(5)));

    public static void Run()
    {
        Func<int, int>[] inserted = Inserted(), swapped = Swapped(), unclear = Unclear(), alike = Alike();
        Func<int, int> first = Overloaded(0), second = Overloaded(""), edited = Edited();
        Func<char, string> generic = Generic<char>();
        Delegate retyped = Retyped();
        Alternates("6,10 6,10 8 6,6 6,6,51 c1 1", "6,10 6,10 8 12,6 14,6,52 c2 1",
                   () => $"{Call(inserted)} {Call(swapped)} {Call(unclear)} {Call(alike)} {Call(first, second, edited)} {generic('c')} {retyped.DynamicInvoke()}");
        Alternates("6,10 6,10 8", "-5,6,10 10,6 100,200", () => $"{Call(Inserted())} {Call(Swapped())} {Call(Unclear())}");
        Update();
        Expect(true, ReferenceEquals(inserted[0], Inserted()[1]));
    }
}

static class ClosuresCase
{
    class Counter<T>
    {
#if V2
        public static Func<int> Earlier(int seed) => () => seed;
#endif
        public static Func<string> Make(T label, int step)
        {
            int total = 0;
            return () => $"{label}{total += step * Build}";
        }
    }

    static Func<int> Widened(int a, int b)
    {
#if V2
        return () => a + b;
#else
        return () => a;
#endif
    }

    static Func<int> Nested(int a)
    {
        for (int b = 1; ; b++)
        {
            int c = b;
#if V2
            return () => c + a + 100;
#else
            return () => a + c;
#endif
        }
    }

    static int Local(int seed)
    {
#if V2
        int extra = 7;
        int Added() => extra;
        int Twice() => seed * 2 + Added();
#else
        int Twice() => seed * 2;
#endif
        return Twice();
    }

    public static void Run()
    {
        Func<string> counter = Counter<string>.Make("n", 5);
        Func<int> narrow = Widened(1, 2), nested = Nested(10);
        Expect("n5", counter());
        Update();
        Expect("n15 1 3 111 13", $"{counter()} {narrow()} {Widened(1, 2)()} {nested()} {Local(3)}");
        RollBack();
        Expect("n20 1 1 11 6", $"{counter()} {narrow()} {Widened(1, 2)()} {nested()} {Local(3)}");
    }
}

static class StateMachinesCase
{
    static int Current() => Build;

    static IEnumerator<string> Changed<T>(T label)
    {
#if V2
        yield return "extra";
#endif
        yield return $"{label}{Build}";
        yield return $"{label}{Build}{Current()}";
    }

    static IEnumerator<int> Unchanged()
    {
        Func<int> edited = () => Build * 10;
        while (true)
            yield return edited() + Current();
    }

    static async Task<string> Waiting(Task gate)
    {
        await gate;
        return $"{Build}{Current()}";
    }

    static Func<Task, Task<int>> AsyncLambda() => async gate =>
    {
        await gate;
        return Build;
    };

    static T Next<T>(IEnumerator<T> items) => items.MoveNext() ? items.Current : default;

    public static void Run()
    {
        var gate = new TaskCompletionSource();
        var changed = Changed('a');
        var unchanged = Unchanged();
        Task<string> waiting = Waiting(gate.Task);
        Func<Task, Task<int>> lambda = AsyncLambda();
        Task<int> started = lambda(gate.Task);
        Expect("a1 11", $"{Next(changed)} {Next(unchanged)}");
        Update();
        gate.SetResult();
        Expect("a12 22 22 2", $"{Next(changed)} {Next(unchanged)} {waiting.Result} {started.Result}");
        Expect("extra 22 2", $"{Next(Changed('a'))} {Waiting(gate.Task).Result} {lambda(gate.Task).Result}");
        Expect(unchanged.GetType(), Unchanged().GetType());
        RollBack();
        Expect(changed.GetType(), Changed('a').GetType());
    }
}

static class GeneratedDataCase
{
#if V2
    static object Other() => new { Level = 1 };
    static ReadOnlySpan<int> Table => [1, 2, 3, 400];
    static int[] Array() => [5, 6, 7, 8, 9];
    static int Dynamic(dynamic value) => value * 3;
#else
    static ReadOnlySpan<int> Table => [1, 2, 3, 4];
    static int[] Array() => [5, 6, 7];
    static int Dynamic(dynamic value) => value + 3;
#endif
    static object Anonymous() => new { Name = "a", Age = 2 };

    public static void Run()
    {
        object old = Anonymous();
        Alternates("4 18 True 8", "400 35 True 15", () => $"{Table[3]} {Array().Sum()} {old.Equals(Anonymous())} {Dynamic(5)}");
    }
}

static class ConstantsCase
{
#if V2
    enum Colour { Red = 1, Blue = 3, Green = 6 }
    const string Motto = "new";
    static void Optional(int renamed = 2) { }
#else
    enum Colour { Red = 1, Grey = 2, Blue = 3 }
    const string Motto = "old";
    static void Optional(int level = 1) { }
#endif

    static string Describe()
    {
        const BindingFlags Own = BindingFlags.NonPublic | BindingFlags.Static;
        ParameterInfo parameter = typeof(ConstantsCase).GetMethod("Optional", Own).GetParameters()[0];
        return $"{string.Join(",", Enum.GetValues<Colour>())} {(int)Enum.Parse<Colour>("Blue")} " +
               $"{typeof(ConstantsCase).GetField("Motto", Own).GetValue(null)} {parameter.Name}={parameter.DefaultValue}";
    }

    public static void Run() => Alternates("Red,Grey,Blue 3 old level=1", "Red,Blue,Green 3 new renamed=2", Describe);
}

static class ReflectionCase
{
#if V2
    [Description("second")]
    public class Item
    {
        public int Id { get; set; }
        [Description("added")]
        public string Name { get; set; } = "named";
        public static int Count = 4;
        public event Action Used;
        public string Use([Description("parameter")] int times = 3) => Name + times;
        public void Opened() { }
        public class Inner;
    }
#else
    [Description("first")]
    public class Item
    {
        public int Id { get; set; }
        void Opened() { }
    }
#endif
    class Heir : Item;

    static string Text(ICustomAttributeProvider member) => ((DescriptionAttribute)member.GetCustomAttributes(typeof(DescriptionAttribute), false)[0]).Description;

    public static void Run()
    {
        Type type = typeof(Item);
        var old = new Heir();
        PropertyInfo id = type.GetProperty("Id");
        MethodInfo getter = id.GetMethod;
        Expect("first Id ", $"{Text(type)} {Names(typeof(Heir).GetProperties())} {type.GetMethod("Opened")}");
        Update();
        Expect("second Id Name Used Inner Void Opened()",
               $"{Text(type)} {Names(typeof(Heir).GetProperties())} {Names(type.GetEvents())} {Names(type.GetNestedTypes())} {type.GetMethod("Opened")}");
        PropertyInfo name = type.GetProperty("Name");
        MethodInfo use = type.GetMethod("Use");
        name.SetValue(old, "set");
        Expect("added parameter set3 4", $"{Text(name)} {Text(use.GetParameters()[0])} {use.Invoke(old, [Type.Missing])} {type.GetField("Count").GetValue(null)}");
        Expect("set", type.GetFields(BindingFlags.NonPublic | BindingFlags.Instance).Single(f => f.FieldType == typeof(string)).GetValue(old));
        Expect("0 True True", $"{id.GetValue(old)} {getter == type.GetMethod("get_Id")} {use.Module == type.Module}");
        Expect(true, type.Assembly.GetTypes().Contains(Type.GetType("ReflectionCase+Item+Inner", true)));
    }
}

static class HandlersCase
{
    static readonly List<string> log = [];

    public static class Handler
    {
        static void ClearCache(Type[] types) => log.Add($"clear {types.Contains(typeof(Saved))}");
        static void UpdateApplication(Type[] types) => log.Add("update");
    }

    public class Saved
    {
        public int Level { get; set; }
#if V2
        public bool Won { get; set; }
#endif
    }

    public static void Run()
    {
        var saved = new Saved();
        HotUpdate.Applied += (_, news) => log.Add($"applied {news.ChangedTypes.Contains(typeof(Saved))} {news.ChangedTypes.Contains(typeof(Handler))}");
        Expect("""{"Level":0}""", JsonSerializer.Serialize(saved));
        Update();
        Expect("""{"Level":0,"Won":false}""", JsonSerializer.Serialize(saved));
        Expect("clear True, update, applied True False", string.Join(", ", log));
    }
}

static class TracesCase
{
#if V2
#line 2000
    static void Fail() => Added();
    static void Added() => throw new Exception();
    static async Task Later() { await Task.CompletedTask; Fail(); }
#else
#line 1000
    static void Fail() => throw new Exception();
    static async Task Later() => await Task.CompletedTask;
#endif
#line default

    static Exception Caught(Action action)
    {
        try { action(); }
        catch (Exception exception) { return exception; }
        return null;
    }

    static string Top(Exception exception, int count) =>
        string.Join(" ", new StackTrace(exception, true).GetFrames().Take(count).Select(f => $"{f.GetMethod().Name}:{f.GetFileLineNumber()}"));

    public static void Run()
    {
        Exception early = Caught(Fail);
        Update(withSymbols: true);
        Expect("Fail:1000", Top(early, 1));
        Exception late = Caught(Fail);
        Expect("Added:2001 Fail:2000", Top(late, 2));
        Expect(true, Later().Exception.InnerException.StackTrace.Contains("at TracesCase.Later() in"));
        RollBack();
        Expect("Added:0 Fail:0", Top(late, 2));
    }
}

static class ModifiersCase
{
#if V2
    sealed class Door
    {
        [MethodImpl(MethodImplOptions.Synchronized)]
        public bool IsLocked() => Monitor.IsEntered(this);
    }
    abstract class Plan { public virtual int Steps() => 2; }
    class Route : Plan;
#else
    class Door
    {
        public bool IsLocked() => Monitor.IsEntered(this);
    }
    abstract class Plan { public abstract int Steps(); }
    class Route : Plan { public override int Steps() => 1; }
#endif

    public static void Run()
    {
        var door = new Door();
        Plan plan = new Route();
        Alternates("False 1", "True 2", () => $"{door.IsLocked()} {plan.Steps()}");
    }
}

static class InterfaceListsCase
{
    interface IMoves
    {
#if !V2
        void Crawl() { }
#endif
        void Walk() { }
    }
    interface IDraws;

#if V2
    class Actor : IDraws, IMoves;
#else
    class Actor : IMoves, IDraws;
#endif

    public static void Run() => Alternates("Crawl Walk", "Walk", () => Names(typeof(Actor).GetInterfaceMap(typeof(IMoves)).InterfaceMethods));
}

static class StructConstructorsCase
{
    struct Health
    {
        public int Points;
#if V2
        public Health() => Points = 100;
#endif
    }

    static T Make<T>() where T : new() => new();

    public static void Run() => Alternates(0, 100, () => Make<Health>().Points);
}

static class AccessorsCase
{
    class Safe
    {
        int first = 1, second = 2;
    }

    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = Build == 1 ? "first" : "second")]
    static extern ref int Open(Safe safe);

    public static void Run() => Alternates(1, 2, () => Open(new Safe()));
}

static class NumberedMethodsCase
{
#if V2
    static IEnumerable<int> Wave2() { yield return 0; }
    static object Start() => Wave2();
#else
    static IEnumerable<int> Wave1() { yield return 0; }
    static object Start() => Wave1();
#endif

    public static void Run() => Alternates("<Wave1>", "<Wave2>", () => Start().GetType().Name[..7]);
}
