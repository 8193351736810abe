// UnsafeAccessor: each kind of member, generic owners and methods, and types that are only named.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

class Vault
{
    static string motto = "shut";
    int gold = 3;
    Vault(int gold) => this.gold = gold;
    public Vault() { }
    string Open(int code) => $"int {code} {gold}";
    string Open(string code) => $"string {code}";
    string Hold<T>(T item, ref int count) => $"{typeof(T).Name} {item} {++count}";
    static long Twice(long value) => value * 2;
    protected virtual string Alarm() => "quiet";
    static Key Cut(string name) => new(name);
    static string Turn(Key key) => key.Name;
    record Key(string Name);
}

class LoudVault : Vault { protected override string Alarm() => "loud"; }

struct Coin
{
    int value;
    Coin(int value) => this.value = value;
    void Clip() => value--;
    public override string ToString() => $"coin {value}";
}

class Chest<T> { T content; static int opened; T Swap(T other) { (other, content) = (content, other); return other; } }

static class ChestAccess<T>
{
    [UnsafeAccessor(UnsafeAccessorKind.Field)] public static extern ref T content(Chest<T> chest);
    [UnsafeAccessor(UnsafeAccessorKind.StaticField)] public static extern ref int opened(Chest<T> chest);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern T Swap(Chest<T> chest, T other);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_items")] public static extern ref T[] Items(List<T> list);
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Swap")] public static extern T SwapNamed([UnsafeAccessorType("Chest`1[[!0]]")] object chest, T other);
}

static class Program
{
    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] static extern Vault NewVault(int gold);
    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] static extern Coin NewCoin(int value);
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = ".ctor")] static extern void Refill(Vault vault, int gold);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "gold")] static extern ref int Gold(Vault vault);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "value")] static extern ref int Value(ref Coin coin);
    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "motto")] static extern ref string Motto(Vault vault);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern string Open(Vault vault, int code);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern string Open(Vault vault, string code);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern string Hold<T>(Vault vault, T item, ref int count);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern string Alarm(Vault vault);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern void Clip(ref Coin coin);
    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)] static extern long Twice(Vault vault, long value);
    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)][return: UnsafeAccessorType("Vault+Key")] static extern object Cut(Vault vault, string name);
    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)] static extern string Turn([UnsafeAccessorType("Vault")] object vault, [UnsafeAccessorType("Vault+Key")] object key);

    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern void Missing(Vault vault);
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Open")] static extern string Inherited(LoudVault vault, int code);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "gold")] static extern ref long WrongType(Vault vault);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "gold")] static extern int NotByReference(Vault vault);

    static void Try(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception error) { Console.WriteLine($"{label}: {error.GetType().Name}"); }
    }

    static void Main()
    {
        Vault vault = NewVault(10);
        Try("field", () => ++Gold(vault));
        Try("overloads", () => $"{Open(vault, 1)}, {Open(vault, "one")}");
        Try("constructor again", () => { Refill(vault, 99); return Gold(vault); });
        Try("statics", () => $"{Motto(null) += "!"} {Twice(null, 1L << 40)}");
        Try("generic method", () => { int count = 1; return Hold(vault, 2.5, ref count) + count; });
        Try("virtual", () => Alarm(new LoudVault()));
        Try("struct", () => { Coin coin = NewCoin(5); Clip(ref coin); Value(ref coin) *= 10; return coin; });
        var chest = new Chest<string>();
        ChestAccess<string>.content(chest) = "map";
        Try("generic class", () => $"{ChestAccess<string>.Swap(chest, "rum")} {++ChestAccess<int>.opened(null)} {ChestAccess<string>.opened(null)}");
        Try("framework", () => ChestAccess<int>.Items(new List<int>(7)).Length);
        Try("named types", () => Turn(null, Cut(null, "brass")));
        Try("named generic", () => ChestAccess<string>.SwapNamed(chest, ""));
        Try("named, wrong object", () => Turn(null, "brass"));
        Try("null", () => Gold(null));
        Try("missing", () => { Missing(vault); return 0; });
        Try("inherited", () => Inherited(new LoudVault(), 1));
        Try("wrong type", () => WrongType(vault));
        Try("not by reference", () => NotByReference(vault));
    }
}
