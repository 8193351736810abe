using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

[assembly: Sample.Note("on the assembly")]

namespace Sample;

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute(string text) : Attribute
{
    public override string ToString() => text;
}

public class BrokenAttribute : Attribute
{
    public BrokenAttribute() => throw new FormatException("no attribute");
}

public interface IScript { int Tick(); }

public enum Mood : short { Calm = 1, Wild = -200 }

public record struct Named(string Name, int Rank);

[Note("on the base")]
public abstract class Script : IScript
{
    [Note("on the abstract")] public abstract int Tick();
    public virtual T Echo<T>(T value) => default!;
}

public class Guard : Script
{
    public const string Title = "captain";
    public const string? Nothing = null;
    public const nint Below = -2;
    [NonSerialized, Broken] static readonly long count = 1;
#if V2
    [Note("new")] public float Pace = 2;
    [Note("added")] public int Stamina = 30;
    public int Level { get; } = 4;
    public override int Tick() => (int)Pace * 100 + Stamina;
#else
    [Note("old")] public float Pace = 2;
    public string? Gone;
    public override int Tick() => (int)Pace;
#endif
    [Note("first"), Note("second")] public string Name { get; private set; } = "Ada";
    public Mood Hidden { set { } }
    public Span<int> Unpassable() => default;
    public override T Echo<T>(T value) => value;

    class Post;
}

public class Pool<T>
{
    public T? Item;
    public static int Count() => 1;
    public static string Both<TOther>() => $"{typeof(T).Name} {typeof(TOther).Name}";
}

public static class Once
{
    public static int Runs;
    static Once() => Runs++;
}

public class Parser
{
    public Parser(int number, out string text) => text = $"#{number}";
}

public static class Calls
{
    public delegate bool Finder(ReadOnlySpan<byte> key, out string found);

    public static int Size<T>() where T : struct => System.Runtime.CompilerServices.Unsafe.SizeOf<T>();
    public static string Kind<T>() => typeof(T).Name;

    public static int Double(Span<int> values)
    {
        foreach (ref int value in values) value *= 2;
        return values.Length;
    }

    public static string Join(ReadOnlySpan<object> parts) => string.Join("+", parts);
    public static void Clear(Span<object?> parts) => parts.Clear();
    public static string[] Words() => ["a", "b"];
    public static void Widen(ref Span<int> values) { }

    public static int Refer([Note("on a parameter")] out string made, ref string? changed, in string kept, out Named named, ref int number)
    {
        (made, changed, named) = ("made", changed + kept, new Named("Bo", number++));
        GC.Collect();
        return number > 9 ? throw new FormatException("too many") : 1;
    }

    public static void Forget(ref string? text) => text = null;

    static int total;
    public static Func<int, int> Adder(int amount) => number => number + amount;
    public static Action<int> Both() => (Action<int>)(number => total += number) + (number => total *= number);
    public static int Total() => total;
    public static Action Thrower() => () => throw new FormatException("from a delegate");

    public static Finder Find() => (ReadOnlySpan<byte> key, out string found) => (found = System.Text.Encoding.UTF8.GetString(key)) != "";

    public static Type[] OddTypes() =>
        [typeof(int).MakeByRefType(), typeof(int).MakePointerType(), typeof(List<>).GetGenericArguments()[0], typeof(void), typeof(int[,]), typeof(List<>)];

    public static Type Emit()
    {
        ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new("Emitted"), AssemblyBuilderAccess.Run).DefineDynamicModule("Emitted");
        TypeBuilder type = module.DefineType("Emitted"), other = module.DefineType("Unfinished");
        type.DefineField("First", typeof(string), FieldAttributes.Public);
        other.DefineField("Between", typeof(long), FieldAttributes.Public);
        type.DefineField("Second", typeof(int), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal).SetConstant(2);
        return type.CreateType();
    }

    [UnmanagedCallersOnly]
#if V2
    static int Native(int number) => number * 3;
#else
    static int Native(int number) => number * 2;
#endif
}

#if V2
public class Trap : Script
{
    public override int Tick() => 7;
}
#else
public struct Removed;
#endif
