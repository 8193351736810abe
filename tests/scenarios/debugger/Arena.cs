// What tests/debugger debugs. The first argument chooses a scene, and "// @name" names a line.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Game;

[Flags] enum Status { None = 0, Burning = 1, Frozen = 2, Blessed = 4 }
struct Cell { public int X, Y; public int Sum() => X + Y; }
[DebuggerDisplay("{Name,nq} with {Health} HP")]
class Hero
{
    public string Name { get; set; } = "Ada";
    public int Health = 10;
    public Cell Place = new() { X = 1, Y = 2 };
    public int Doubled => Health * 2;
    public int Broken => throw new InvalidOperationException("broken");
    public virtual string Cry() => "hero";
    public int Heal(int amount = 5) => Health += amount;
    public string Pick(int x) => "int";
    public string Pick(long x) => "long";
    public string Pick(object x) => "object";
}
class Knight : Hero { public override string Cry() => "knight"; }

class Beast
{
    public int Legs = 4;
    public string Kind() => "beast";
    public virtual string Cry => "growl";
    public int this[int index] => 1;
}
class Bird : Beast
{
    public new int Legs = 2;
    public new string Kind() => "bird";
    public override string Cry => "tweet";
    public new int this[int index] => 2;
    public void Sing(Beast same)
    {
        const Status Cold = Status.Frozen;
        const decimal Debt = -12345678901234567890123.45m;
        const Hero Nobody = null;
        const object Nothing = null;
        const List<int> Empty = null;
        Console.WriteLine($"{Cold}{Debt}{Nobody}{Nothing}{Empty}"); // @sing
    }
}

struct Slot<T>
{
    public T Item;
    public U Swap<U>(T item, ref U other)
    {
        T old = Item;
        Item = item; // @generic
        return old == null ? default : other;
    }
}

[InlineArray(3)] struct Belt<T> { T first; }
unsafe struct Packet { public fixed short Words[5]; }

class Level
{
    public static readonly int Seed = Environment.ProcessorCount * 0 + 4; // @static-field
    readonly int width = Seed * 2; // @field
    public Level(int depth)
    {
        width += depth; // @constructor
    }
}

static class Slow
{
    public static bool IsStuck = true;
    public static class Table
    {
        public static readonly int Size;
        static Table() { if (IsStuck) Thread.Sleep(Timeout.Infinite); Size = 8; }
    }
    public static int Stubborn() { while (true) try { Thread.Sleep(1); } catch { } }
}

static class Arena
{
    const int Limit = 7;
    static int score = 3;
    static volatile bool isOver;
    static readonly object Gate = new();
    [ThreadStatic] static int own;

    static void Main(string[] args)
    { // @entry
        switch (args[0])
        {
            case "values": Values(new Knight(), 4); break;
            case "bird": var bird = new Bird(); bird.Sing(bird); break;
            case "setup": Setup(); break;
            case "rounds": Rounds(); break;
            case "closures": Closures(5); foreach (int n in Count(2)) { } new Slot<long> { Item = 4 }.Swap(5, ref args[0]); break;
            case "await": Quest().Wait(); break;
            case "throw": Throw(); break;
            case "threads": Threads(); break;
            case "break": Break(); break;
            case "echo": Echo(args); break;
            case "edit": Edit(); break;
            case "play": Play(); break;
            case "spin": Console.WriteLine("ready"); Spin(); break;
            case "sleep": Console.WriteLine("ready"); Sleep(12); break;
        }
    }

    static void Values(Hero hero, int level)
    {
        const string Motto = "on";
        byte small = 200;
        float speed = 0.1f;
        string text = "é\"\n";
        int? maybe = 5, none = null;
        object boxed = 6;
        var status = Status.Burning | Status.Blessed;
        var cell = new Cell { X = 3, Y = 4 };
        int[] rolls = [3, 5, 8];
        var grid = new int[2, 2] { { 1, 2 }, { 3, 4 } };
        var bag = new List<string> { "rope", "lamp" };
        var prices = new Dictionary<string, int> { ["rope"] = 2 };
        var many = new int[5000];
        Span<int> tail = rolls.AsSpan(1);
        ref int first = ref rolls[0];
        var heading = new Vector2(1, 2);
        decimal gold = 1.50m;
        Func<int, int> triple = x => 3 * x;
        Hero nobody = null;
        own = 9;
        Console.WriteLine($"{Motto} {level} {small} {cell.X} {rolls[1]} {bag[0]} {prices["rope"]} {hero.Name} {score} {maybe}"); // @values
    }

    static object Emit()
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made").DefineType("Made");
        foreach (string name in new[] { "Shown", "Hidden" })
        {
            MethodBuilder getter = type.DefineMethod("get_" + name, MethodAttributes.Public | MethodAttributes.SpecialName, typeof(int), []);
            getter.GetILGenerator().Emit(OpCodes.Ldc_I4_2);
            getter.GetILGenerator().Emit(OpCodes.Ret);
            PropertyBuilder property = type.DefineProperty(name, 0, typeof(int), []);
            property.SetGetMethod(getter);
            if (name == "Hidden") property.SetCustomAttribute(new(typeof(DebuggerBrowsableAttribute).GetConstructors()[0], [DebuggerBrowsableState.Never]));
        }
        return Activator.CreateInstance(type.CreateType());
    }

    static unsafe void Setup()
    {
        var level = new Level(3);
        Belt<string> belt = default;
        belt[1] = "axe";
        Packet packet = default;
        packet.Words[4] = 9;
        ReadOnlySpan<char> word = "sword".AsSpan(1);
        object made = Emit();
        Console.WriteLine($"{belt[2]} {packet.Words[0]}"); // @setup
    }

    static int Forever() { while (true) { } }
    static int Nap() { Thread.Sleep(Timeout.Infinite); return 0; }

    static int Strike(int round)
    { // @strike-open
        int damage = round * 2; // @strike
        // @comment
        return damage + Bonus(); // @strike-return
    } // @strike-close

    [DebuggerStepThrough] static int Bonus() => 1;

    static void Rounds()
    {
        int total = 0;
        for (int round = 0; round < 6; round++)
            total += Strike(round); // @call
        Console.WriteLine(total); // @total
    }

    static void Closures(int seed)
    {
        int bonus = 2;
        Func<int, int> add = x =>
        {
            return x + seed + bonus; // @lambda
        };
        int step = 3;
        int Local(int y)
        {
            return y + step; // @local
        }
        Console.WriteLine(Local(add(1)));
    }

    static IEnumerable<int> Count(int most)
    {
        { int gone = 1; yield return gone; }
        for (int i = 0; i < most; i++)
            yield return i; // @yield
    }

    static async Task<int> Fetch(int id)
    { // @fetch-open
        int loot = id * 10; // @fetch
        await Task.Delay(id == 1 ? 60 : 1); // @await
        loot += id; // @resumed
        await Task.Yield();
        return loot;
    }

    static async Task Quest()
    {
        Task<int> rival = Task.Run(async () => { int sum = 0; while (!isOver) sum += await Fetch(2); return sum; });
        int reward = await Fetch(1); // @quest
        isOver = true; // @rewarded
        await rival;
        await foreach (int wave in Waves()) // @waves
            reward += wave; // @wave
        Console.WriteLine(reward);
    }

    static async IAsyncEnumerable<int> Waves()
    {
        await Task.Delay(1);
        yield return 1;
        yield return 2; // @second-wave
    }

    static void Throw()
    {
        try { int.Parse("many"); } catch (FormatException) { } // @parse
        try
        {
            throw new InvalidOperationException("caught"); // @caught
        }
        catch (InvalidOperationException) { } // @catch
        int depth = 3;
        throw new IOException($"depth {depth}", new TimeoutException("inner")); // @fatal
    }

    static void Work(int id)
    {
        lock (Gate) score += id; // @work
    }

    static void Threads()
    {
        var workers = new List<Thread>();
        for (int id = 1; id <= 4; id++)
        {
            int mine = id;
            workers.Add(new Thread(() => { own = mine; Work(mine); }) { Name = $"Worker{id}" });
        }
        workers.ForEach(worker => worker.Start());
        foreach (Thread worker in workers) worker.Join();
        Console.WriteLine(score);
    }

    static void Break()
    {
        Debugger.Log(0, null, $"attached: {Debugger.IsAttached}\n");
        Debugger.Break(); // @break
        Console.WriteLine("on"); // @after-break
    }

    static void Echo(string[] args)
    {
        Console.WriteLine($"{args[1]}|{Path.GetFileName(Environment.CurrentDirectory)}|{Environment.GetEnvironmentVariable("MOOD")}");
        Console.Error.WriteLine(new string('é', 20000));
        Environment.Exit(3);
    }

    static int Tick(int frame)
    {
        return frame % 3 + 1; // @tick
    }

    static long Frame(int frame)
    {
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += Tick(frame + i); // @frame
        return sum;
    }

    // Each line of input is answered with whether a debugger is attached.
    static void Play()
    {
        new Thread(() =>
        {
            while (Console.ReadLine() != null) Console.WriteLine(Debugger.IsAttached);
            isOver = true;
        }).Start();
        for (int frame = 0; !isOver; frame++)
        {
            score += (int)Frame(frame % 1000); // @play
            if (frame == 300) Console.WriteLine("ready");
            if (frame > 300) Thread.Sleep(1);
        }
    }

    static void Spin()
    {
        while (!isOver) { } // @spin
    }

    static void Sleep(int hours)
    {
        Thread.Sleep(TimeSpan.FromHours(hours)); // @sleep
    }

    static int Price(int count)
    {
#if V2
        int discount = 1;
        return count * 5 - discount; // @new-price
#else
        return count * 2; // @old-price
#endif
    }

#if V2
#line 900
#endif
    static void Edit()
    {
        Console.WriteLine(Price(3)); // @edit
        Console.WriteLine(Price(3));
    }
}
