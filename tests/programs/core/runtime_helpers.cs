// RuntimeHelpers, and the other corners where the class library asks the runtime about an object.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

interface IGreeter { string Greet(string name); }

[DynamicInterfaceCastableImplementation]
interface IGreeterOfChameleon : IGreeter { string IGreeter.Greet(string name) => $"{this} greets {name}"; }

class Chameleon : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throwIfNot) => type.Equals(typeof(IGreeter).TypeHandle);
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IGreeterOfChameleon).TypeHandle;
}

struct Counter { public int Value; public Counter() => Value = 7; }
class Lazy<T> { static Lazy() => Console.WriteLine($"initializing for {typeof(T).Name}"); public static U Pick<U>(T _, U value) => value; }
abstract class Shape { public abstract int Sides(); }

class OldStyleStream : MemoryStream
{
    public override int EndRead(IAsyncResult result) => -base.EndRead(result);
    public override void Write(byte[] buffer, int offset, int count) => base.Write(buffer, offset, count);
}

static class Program
{
    static int moduleInitializations;

    [ModuleInitializer] internal static void Initialize() => moduleInitializations++;

    static void Try(Func<object?> action)
    {
        try { Console.WriteLine(action()); }
        catch (Exception exception) { Console.WriteLine($"{exception.GetType().Name}: {exception.Message}"); }
    }

    static string Prepare(MethodInfo method, params RuntimeTypeHandle[] arguments)
    {
        RuntimeHelpers.PrepareMethod(method.MethodHandle, arguments);
        return "prepared";
    }

    static int Descend(int depth) => RuntimeHelpers.TryEnsureSufficientExecutionStack() ? Descend(depth + 1) | 1 : depth;

    static unsafe void Main()
    {
        object chameleon = new Chameleon();
        Console.WriteLine($"{chameleon is IGreeter} {chameleon is IDisposable} {((IGreeter)chameleon).Greet("you")}");
        Try(() => new Func<string, string>(((IGreeter)chameleon).Greet)("a delegate"));
        Try(() => (IDisposable)chameleon);
        Try(() => (new IGreeter[1] as object[])[0] = chameleon);
        Try(() => typeof(IGreeter).IsInstanceOfType(chameleon));

        RuntimeHelpers.RunModuleConstructor(typeof(Program).Module.ModuleHandle);
        for (int i = 0; i < 2; i++) RuntimeHelpers.RunClassConstructor(typeof(Lazy<Guid>).TypeHandle);
        RuntimeHelpers.RunClassConstructor(typeof(Lazy<>).TypeHandle);
        Console.WriteLine(moduleInitializations);
        MethodInfo pick = typeof(Lazy<>).GetMethod("Pick")!;
        Try(() => Prepare(pick, typeof(int).TypeHandle, typeof(long).TypeHandle));
        Try(() => Prepare(pick, typeof(int).TypeHandle));
        Try(() => Prepare(typeof(Shape).GetMethod("Sides")!));

        foreach (Type type in new[] { typeof(decimal?), typeof(string), typeof(int*), typeof(Span<int>), typeof(void), typeof(List<>) })
            Try(() => RuntimeHelpers.SizeOf(type.TypeHandle));
        Console.WriteLine(*(long*)RuntimeHelpers.AllocateTypeAssociatedMemory(typeof(Program), 8));
        object boxed = new Counter();
        Console.WriteLine($"{RuntimeHelpers.Equals(boxed, new Counter())} {RuntimeHelpers.Equals(boxed, default(Counter))} {ReferenceEquals(RuntimeHelpers.GetObjectValue(boxed), boxed)}");
        int? maybe = 5;
        Console.WriteLine($"{RuntimeHelpers.Box(ref Unsafe.As<int?, byte>(ref maybe), typeof(int?).TypeHandle)} {RuntimeHelpers.GetHashCode(null)} {Descend(0) > 1000}");

        var counters = new Counter[2, 2];
        counters.Initialize();
        Console.WriteLine(((Counter[,])counters.Clone())[1, 1].Value);
        Array shifted = Array.CreateInstance(typeof(DayOfWeek), [2], [-1]);
        Console.WriteLine($"{shifted.GetType()} {Array.CreateInstanceFromArrayType(shifted.GetType(), 2).GetType()} {Buffer.ByteLength(shifted)}");
        var nullables = new int?[2];
        Array.Copy(new object?[] { 1, null }, nullables, 2);
        Try(() => { Array.Copy(new object[] { 1L }, nullables, 1); return nullables[0]; });
        Try(() => { Array.Copy(new object[] { 1 }, new string[1], 1); return null; });

        Console.WriteLine(new BufferedStream(new OldStyleStream()).ReadAsync(new byte[1], 0, 1).Result);
    }
}
