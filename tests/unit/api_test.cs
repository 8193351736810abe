using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Sample;

public struct Wide
{
    public long First, Second;
    public double Third;

    public Wide(long seed) => (First, Second, Third) = (seed, seed + 1, seed / 2.0);

    public void Swap() => (First, Second) = (Second, First);
}

public record struct Named(string Name, int Rank);

public enum Mood : byte { Calm = 1, Wild = 200 }

public interface IShape { int Corners(); }

public abstract class Shape : IShape
{
    public string? Label;
    public abstract int Corners();
    public int Twice() => 2 * Corners();
}

public class Square : Shape
{
    public override int Corners() => 4;
    public class Inner { }
}

public class Box<T>(T value)
{
    public T Get() => value;
}

public static class Failing
{
    static Failing() => throw new FormatException("no start");
    public static int Touch() => 1;
}

public static unsafe class Subject
{
    public const int Constant = 3;
    public static readonly int Fixed = 4;
    public static long Total = 7;
    static WeakReference? watched;

    public static int Add(int first, int second) => first + second;
    public static double Mix(sbyte a, ushort b, bool c, char d, float e, double f, long g, Mood h) =>
        a + b + (c ? 1000 : 0) + d + e + f + g + (int)h;
    public static sbyte Negate(sbyte value) => (sbyte)-value;
    public static int Pick(int value) => 1;
    public static int Pick(string value) => 2;
    public static int Pick(float[] values, List<int> more) => 3;
    public static int Pick(ref int value) => value *= 2;
    public static int Pick() => 5;
    public static Wide Grow(int by, Wide wide) => new(wide.Second + by);
    public static Named Promote(Named named) => new(named.Name + "!", named.Rank + 1);
    public static Named Recruit(string name) => new(name, 1);
    public static string? Echo(string? text) => text;
    public static string Join(string[] words) => string.Join('+', words);
    public static T Generic<T>(T value) => value;
    public static Span<int> Spanned(Span<int> values) => values;
    public static void Fail(string message) => throw new InvalidOperationException(message);
    public static int Recurse(int depth) => Recurse(depth + 1) + 1;
    public static void FailFast() => Environment.FailFast("on purpose");
    public static string? Property(string name) => (string?)AppContext.GetData(name);
    public static void Count() => Interlocked.Increment(ref Total);
    public static void Watch(object target) => watched = new(target);
    public static bool IsWatchedAlive() => watched!.IsAlive;
    public static int Allocate(int bytes) => new byte[bytes].Length;
    public static string? Load(string name) => System.Reflection.Assembly.Load(name).GetName().Name;

    public static void WatchExit() => AppDomain.CurrentDomain.ProcessExit += (_, _) =>
    {
        host_note(99);
        Environment.Exit(17);
    };

    public static void FailOnThread()
    {
        var thread = new Thread(() => Fail("on a thread"));
        thread.Start();
        thread.Join();
    }

    [DllImport("__Internal")] static extern void host_note(int value);
    [DllImport("__Internal")] static extern int host_descend(int depth);
    [DllImport("__Internal")] static extern void host_refuse(string reason);
    [DllImport("__Internal")] static extern int host_apply(delegate* unmanaged<int, int> function, int value);
    [DllImport("__Internal")] public static extern void host_unknown();
    [MethodImpl(MethodImplOptions.InternalCall)] static extern string? Shout(string? text, bool copies);
    [MethodImpl(MethodImplOptions.InternalCall)] static extern Square Mistype();
    [MethodImpl(MethodImplOptions.InternalCall)] public static extern void Unregistered();

    public static int Descend(int depth) => depth == 0 ? 0 : host_descend(depth - 1) + 1;
    public static string UseInternalCall() => $"{Shout("a", true)} {Shout("b", false)} {Shout(null, false) is null}";
    public static void UseMistyped() => Mistype();

    public static string CatchRefusal()
    {
        try { host_refuse("closed"); }
        catch (InvalidOperationException exception) { return exception.Message; }
        return "not thrown";
    }

    [UnmanagedCallersOnly] static int Throwing(int value) => throw new NotSupportedException("in a callback");

    [UnmanagedCallersOnly] static int Nesting(int value) => host_apply(&Nesting, value);

    public static int NestCallbacks() => host_apply(&Nesting, 0);

    public static int FailInCallback()
    {
        try { return host_apply(&Throwing, 5); }
        catch (NotSupportedException) { return -1; }
    }
}
