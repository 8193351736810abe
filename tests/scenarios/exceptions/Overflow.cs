// Runs out of stack by every route. .NET would end the process; here each is an exception.
using System;
using System.Diagnostics;
using System.Threading;

class Nest<T> { public static int Depth; static Nest() => Depth = Program.Descend(); }

static class Program
{
    static bool isEndless = true;
    static int unwound;

    public static int Descend() => isEndless ? Descend() + 1 : 5;
    static int Reflect() => (int)typeof(Program).GetMethod(nameof(Reflected))!.Invoke(null, System.Reflection.BindingFlags.DoNotWrapExceptions, null, null, null)! + 1;
    public static int Reflected() => Reflect();
    static int Allocate() { Span<int> scratch = stackalloc int[500]; scratch[0] = 1; return Allocate() + scratch[0]; }
    static int Protect() { try { return Protect() + 1; } finally { unwound++; } }
    static int Rethrow() { try { return Rethrow() + 1; } catch (StackOverflowException) { throw; } }
    static int Filter() { try { return Filter() + 1; } catch when (unwound < 0) { return 0; } }

    static void Survive(string route, Func<int> action)
    {
        try { action(); }
        catch (StackOverflowException exception) { Console.WriteLine($"{route} {new StackTrace(exception).FrameCount is > 0 and <= 100}"); }
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length > 0) Descend();
        Survive("calls", Descend);
        Survive("reflection", Reflect);
        Survive("stackalloc", Allocate);
        Survive("finally", Protect);
        Survive("rethrow", Rethrow);
        Survive("filter", Filter);
        Survive("initializer", () => Nest<int>.Depth);
        var thread = new Thread(() => Survive("thread", Reflect), 256 * 1024);
        thread.Start();
        thread.Join();
        isEndless = false;
        Console.WriteLine(Nest<int>.Depth);
    }
}
