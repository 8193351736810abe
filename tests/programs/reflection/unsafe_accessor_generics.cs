// An UnsafeAccessor's type parameters must imply its target's constraints, whatever the arguments are.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

Try("same", () => Same.Value<int>(new Vault()));
Try("lacking, with a fit argument", () => Lacking.Value<int>(new Vault()));
Try("stricter", () => Stricter.Any<int>(new Vault()));
Try("interface", () => Same.Compared<int>(new Vault()));
Try("lacking an interface", () => Lacking.Compared<int>(new Vault()));
Try("derived constraint", () => Stricter.Thrown<FormatException>(new Vault()));
Try("static", () => Lacking.Made<object>(null));
Try("of the class", () => Same<Exception>.Below<FormatException>(new Vault<Exception>()));
Try("lacking that of the class", () => Lacking<Exception>.Below<FormatException>(new Vault<Exception>()));
Try("on a type parameter", () => Lacking.Text(new object()));
Try("overload", () => Same<int>.PickItem(new Vault<int>(), 1));
Try("closed overload", () => Same<int>.Pick(new Vault<int>(), count: 1));
Try("closed signature", () => Same.Only(new Vault<int>(), 1));
Try("closed field", () => Same.items(new Vault<int>()).Count);
Try("open field", () => Same<int>.items(new Vault<int>()).Count);
Try("method's parameter for the class's", () => Same.Only<int>(new Vault<int>(), 1));

static void Try(string name, Func<object> access)
{
    try { Console.WriteLine($"{name}: {access()}"); }
    catch (Exception refusal) { Console.WriteLine($"{name}: {refusal.GetType()}"); }
}

class Vault
{
    string Value<T>() where T : struct => "value";
    string Any<T>() => "any";
    string Compared<T>() where T : IComparable<T> => "compared";
    string Thrown<T>() where T : Exception => "thrown";
    static string Made<T>() where T : new() => "made";
}

class Vault<T>
{
    List<T> items = [default];
    string Below<U>() where U : T => "below";
    string Pick(T item) => "item";
    string Pick(int count) => "count";
    string Only(T item) => "only";
}

static class Same
{
    [UnsafeAccessor(Method)] public static extern string Value<T>(Vault vault) where T : struct;
    [UnsafeAccessor(Method)] public static extern string Compared<T>(Vault vault) where T : IComparable<T>;
    [UnsafeAccessor(Method)] public static extern string Only(Vault<int> vault, int item);
    [UnsafeAccessor(Method)] public static extern string Only<T>(Vault<T> vault, T item);
    [UnsafeAccessor(Field)] public static extern ref List<int> items(Vault<int> vault);
}

static class Same<T>
{
    [UnsafeAccessor(Method)] public static extern string Below<U>(Vault<T> vault) where U : T;
    [UnsafeAccessor(Method, Name = "Pick")] public static extern string PickItem(Vault<T> vault, T item);
    [UnsafeAccessor(Method)] public static extern string Pick(Vault<T> vault, int count);
    [UnsafeAccessor(Field)] public static extern ref List<T> items(Vault<T> vault);
}

static class Lacking
{
    [UnsafeAccessor(Method)] public static extern string Value<T>(Vault vault);
    [UnsafeAccessor(Method)] public static extern string Compared<T>(Vault vault);
    [UnsafeAccessor(Method, Name = "ToString")] public static extern string Text<T>(T target);
    [UnsafeAccessor(StaticMethod)] public static extern string Made<T>(Vault vault);
}

static class Lacking<T>
{
    [UnsafeAccessor(Method)] public static extern string Below<U>(Vault<T> vault);
}

static class Stricter
{
    [UnsafeAccessor(Method)] public static extern string Any<T>(Vault vault) where T : struct;
    [UnsafeAccessor(Method)] public static extern string Thrown<T>(Vault vault) where T : SystemException;
}
