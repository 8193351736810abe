// What exceptions carry: messages, results, traces across rethrows, and the first-chance event.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Game;

static class Program
{
    class Inner<T> { public class Deeper; }
    static class Broken<T> { public static readonly int Value; static Broken() => throw new FormatException("broken"); }

    [MethodImpl(MethodImplOptions.NoInlining)] static T Hide<T>(T value) => value;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Throw() => throw new InvalidOperationException("first");
    [MethodImpl(MethodImplOptions.NoInlining)] static void Rethrow() { try { Throw(); } catch { throw; } }
    [MethodImpl(MethodImplOptions.NoInlining)] static void Restart() { try { Throw(); } catch (Exception exception) { throw Hide(exception); } }

    static string Frames(Exception exception) =>
        string.Join(" ", new StackTrace(exception).GetFrames().Select(frame => frame.GetMethod()!.Name).Where(name => name[0] != '<'));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Exception Catch(Action action)
    {
        try { action(); }
        catch (Exception exception) { return exception; }
        throw new InvalidOperationException("Nothing was thrown.");
    }

    static void Describe(Action action)
    {
        Exception exception = Catch(action);
        Console.WriteLine($"{exception.GetType().Name} {exception.HResult:X} {exception.Message}");
    }

    static void Main()
    {
        Describe(() => Hide<string>(null!).ToUpperInvariant());
        Describe(() => Hide(new int[1][])[Hide(1)] = []);
        Describe(() => Hide(1 / Hide(0)));
        Describe(() => Hide(checked(Hide(int.MaxValue) + 1)));
        Describe(() => Hide<object[]>(new string[1])[0] = 1);
        Describe(() => Hide(new byte[Hide(int.MaxValue)]));
        Describe(() => Hide(new byte[Hide(-1), 2]));
        Describe(() => Array.CreateInstance(typeof(void), 1));
        Describe(() => Array.CreateInstance(typeof(List<>), 1));
        Describe(() => Array.CreateInstance(typeof(Span<int>), 1));
        Describe(() => Array.CreateInstance(typeof(int), [2], [int.MaxValue]));
        Describe(() => Hide((long)Hide<object>(1)));
        Describe(() => Hide((int?)Hide<object>(DayOfWeek.Monday)));
        Describe(() => Hide((IList<Inner<int[,]>.Deeper>)Hide<object>(new Inner<string>())));
        Describe(() => Hide((Inner<int>.Deeper[])Hide<object>("")));
        Describe(() => Hide(new Func<string>(Hide<Version>(null!).ToString)));
        Describe(() => Hide(Broken<int>.Value));
        Console.WriteLine(Catch(() => Hide(Broken<int>.Value)).InnerException!.Message);

        Console.WriteLine($"{Frames(Catch(Rethrow))}; {Frames(Catch(Restart))}; {Catch(Rethrow).TargetSite!.Name}");
        var captured = ExceptionDispatchInfo.Capture(Catch(Throw));
        for (int i = 0; i < 2; i++)
        {
            Exception again = Catch(captured.Throw);
            Console.WriteLine($"{Frames(again)}; {Array.FindIndex(again.StackTrace!.Split('\n'), line => line.StartsWith("---"))}");
        }
        try { Rethrow(); }
        catch (Exception exception) when (Frames(exception) is string soFar) { Console.WriteLine($"in a filter: {soFar}"); }

        AppDomain.CurrentDomain.FirstChanceException += (sender, chance) => Console.WriteLine($"first chance: {sender is null} {Frames(chance.Exception)}");
        Catch(Rethrow);
    }
}
