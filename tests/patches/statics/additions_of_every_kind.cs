// What a patch adds to a static constructor runs once, in order, and leaves the app's state alone.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using Graft;

Weapon.All.Add("played");
Shared.Old.Add(9);
Shared.Existing = 7;
object sword = Weapon.Sword;
_ = Bare.Read() + Generic<int>.Read() + Early.Read() + Hooks.Read() + Faulty.Read();
string seen = null;
var reader = new Thread(() => { while ((seen = Slow.Read()) == "") Thread.Yield(); });
_ = Slow.Read();
reader.Start();
Test.Patch(args[0]);
reader.Join();
Test.Expect("whole", () => seen);
Test.Expect("sword,played,axe True", () => $"{string.Join(",", Weapon.All)} {sword == Weapon.Sword}");
Test.Expect("0,1,9; 0,2; 7 3", Shared.Read);
Test.Expect("6 Int32 String 42 1", () => $"{Bare.Read()} {Generic<int>.Read()} {Generic<string>.Read()} {Early.Read()} {Hooks.Read()}");
Test.Expect("TypeInitializationException", Faulty.Read);
Test.ExpectReported(PatchOutcome.Warning, "Faulty.Price");

Test.Patch(args[1]);
Test.Expect("12", Faulty.Read);
Test.Patch(typeof(Weapon).Assembly.Location);
Test.Patch(args[1]);
Test.Expect("sword,played,axe 1 12", () => $"{string.Join(",", Weapon.All)} {Hooks.Starts} {Faulty.Read()}");

sealed class Weapon
{
    public static readonly List<string> All = [];
    public static readonly Weapon Sword = new("sword");
#if V2
    public static readonly Weapon Axe = new("axe");
#endif
    Weapon(string name) => All.Add(name);
}

static class Shared
{
    public static readonly List<int> Old = [];
    public static int Existing;
#if V2
    static readonly List<int> New = [];
    static readonly int Tangled;
#endif

    static Shared()
    {
        for (int i = 0; i < 2; i++)
        {
            Old.Add(i);
#if V2
            New.Add(2 * i);
#endif
        }
#if V2
        Existing = Tangled = 3;
    }

    public static string Read() => $"{string.Join(",", Old)}; {string.Join(",", New)}; {Existing} {Tangled}";
#else
    }

    public static string Read() => "";
#endif
}

static class Bare
{
#if V2
    static readonly int Added = 6;
    public static string Read() => $"{Added}";
#else
    public static string Read() => "";
#endif
}

static class Generic<T>
{
#if V2
    static readonly string Added = typeof(T).Name;
    public static string Read() => Added;
#else
    public static string Read() => "";
#endif
}

// It reads an added static of another class, through one that is new.
static class Early
{
#if V2
    static readonly int Added = Fresh.Value + 1;
    public static string Read() => $"{Added}{Late.Read()}";
#else
    public static string Read() => Late.Read();
#endif
}

static class Late
{
#if V2
    public static readonly int Added = int.Parse("40");
#endif
    public static string Read() => "";
}

#if V2
static class Fresh
{
    public static readonly int Value = Late.Added + 1;
}
#endif

static class Bus
{
    public static event Action Tick;
    public static void Raise() => Tick?.Invoke();
}

static class Hooks
{
    static int ticks = 0;
    public static int Starts = 0;

    static Hooks()
    {
#if V2
        Bus.Tick += () => ticks++;
#endif
    }

#if V2
    [ModuleInitializer]
    internal static void Start() => Starts++;
#endif

    public static string Read()
    {
        Bus.Raise();
        return $"{ticks}";
    }
}

static class Faulty
{
    static readonly string Unit = string.Empty;
#if V3
    static readonly int Price = int.Parse("12");
#elif V2
    static readonly int Price = int.Parse("l2");
#endif
#if V2
    public static string Read() => $"{Price}{Unit}";
#else
    public static string Read() => Unit;
#endif
}

static class Slow
{
#if V2
    static readonly List<string> Parts = [];

    static Slow()
    {
        Parts.Add(Wait());
    }

    static string Wait()
    {
        Thread.Sleep(50);
        return "whole";
    }

    public static string Read() => Parts.Count == 1 ? Parts[0] : "half";
#else
    public static string Read() => "";
#endif
}
