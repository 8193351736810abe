// DynamicMethod: every kind of token and handler, bad IL, and methods that outlive their DynamicMethod.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

class Holder<T> { public static T Shared; public static string Pair<U>(T first, U second) => $"{first}+{second}"; }

static class Program
{
    static DynamicMethod Define(Type result, Type[] parameters, Action<ILGenerator, DynamicMethod> emit)
    {
        var method = new DynamicMethod("emitted", result, parameters);
        emit(method.GetILGenerator(), method);
        return method;
    }

    public static int Triple(int value) => value * 3;

    public static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
    }

    static void Tokens()
    {
        Console.WriteLine(Define(typeof(string), [typeof(long)], (il, _) =>
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Stsfld, typeof(Holder<long>).GetField("Shared"));
            il.Emit(OpCodes.Ldsfld, typeof(Holder<long>).GetField("Shared"));
            il.Emit(OpCodes.Ldtoken, typeof(List<int[]>));
            il.Emit(OpCodes.Call, typeof(Type).GetMethod("GetTypeFromHandle"));
            il.Emit(OpCodes.Call, typeof(Holder<long>).GetMethod("Pair").MakeGenericMethod(typeof(Type)));
            il.Emit(OpCodes.Ret);
        }).Invoke(null, [7L]));

        Console.WriteLine(Define(typeof(int), [], (il, _) =>
        {
            il.Emit(OpCodes.Ldc_I4_5);
            il.Emit(OpCodes.Ldftn, typeof(Program).GetMethod("Triple"));
            il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
            il.Emit(OpCodes.Ret);
        }).CreateDelegate<Func<int>>()());

        DynamicMethod factorial = Define(typeof(int), [typeof(int)], (il, self) =>
        {
            Label more = il.DefineLabel();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Brtrue, more);
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Ret);
            il.MarkLabel(more);
            foreach (OpCode code in new[] { OpCodes.Ldarg_0, OpCodes.Ldarg_0, OpCodes.Ldc_I4_1, OpCodes.Sub }) il.Emit(code);
            il.Emit(OpCodes.Call, self);
            il.Emit(OpCodes.Mul);
            il.Emit(OpCodes.Ret);
        });
        var call = factorial.CreateDelegate<Func<int, int>>();
        Console.WriteLine($"{call(6)} {call.Method} {call.Method == factorial} {Enumerable.Range(0, 5000).Sum(i => (long)call(i % 10))}");

        var raw = new DynamicMethod("raw", typeof(string), []);
        DynamicILInfo info = raw.GetDynamicILInfo();
        info.SetLocalSignature(SignatureHelper.GetLocalVarSigHelper().GetSignature());
        info.SetCode([0x72, .. BitConverter.GetBytes(info.GetTokenFor("from bytes")), 0x2A], 1);
        Console.WriteLine(raw.Invoke(null, null));
    }

    static void Handlers()
    {
        var run = Define(typeof(void), [typeof(Exception)], (il, _) =>
        {
            il.BeginExceptionBlock();
            il.BeginExceptionBlock();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Throw);
            il.BeginFaultBlock();
            il.EmitWriteLine("fault");
            il.EndExceptionBlock();
            il.BeginExceptFilterBlock();
            il.Emit(OpCodes.Isinst, typeof(FormatException));
            il.Emit(OpCodes.Ldnull);
            il.Emit(OpCodes.Cgt_Un);
            il.BeginCatchBlock(null);
            il.Emit(OpCodes.Pop);
            il.EmitWriteLine("filtered");
            il.BeginFinallyBlock();
            il.EmitWriteLine("finally");
            il.EndExceptionBlock();
            il.Emit(OpCodes.Ret);
        }).CreateDelegate<Action<Exception>>();
        run(new FormatException());
        try { run(new TimeoutException()); }
        catch (TimeoutException error) { Console.WriteLine(error.StackTrace.Split(Environment.NewLine)[0]); }

        try { Define(typeof(int), [], (il, _) => { il.Emit(OpCodes.Add); il.Emit(OpCodes.Ret); }).CreateDelegate<Func<int>>()(); }
        catch (InvalidProgramException) { Console.WriteLine("invalid"); }
    }

    static void Lifetime() => Define(typeof(void), [], (il, _) =>
    {
        il.Emit(OpCodes.Call, typeof(Program).GetMethod("Collect"));
        il.EmitWriteLine("still running");
        il.Emit(OpCodes.Call, Define(typeof(void), [], (inner, _) =>
        {
            inner.EmitWriteLine("and so is its callee");
            inner.Emit(OpCodes.Ret);
        }));
        il.Emit(OpCodes.Ret);
    }).CreateDelegate<Action>()();

    static void CalleeFinishedLater()
    {
        var callee = new DynamicMethod("callee", typeof(int), []);
        var caller = Define(typeof(int), [], (il, _) => { il.Emit(OpCodes.Call, callee); il.Emit(OpCodes.Ret); }).CreateDelegate<Func<int>>();
        callee.GetILGenerator().Emit(OpCodes.Ldc_I4_7);
        callee.GetILGenerator().Emit(OpCodes.Ret);
        Console.WriteLine(caller());
    }

    delegate int Measure(ReadOnlySpan<char> text);

    static void Trees()
    {
        ParameterExpression text = Expression.Parameter(typeof(ReadOnlySpan<char>));
        Console.WriteLine(Expression.Lambda<Measure>(Expression.Property(text, "Length"), text).Compile()("four"));
        var squares = Enumerable.Range(1, 9).AsQueryable().Where(n => n % 2 == 1).Select(n => new { n, Square = n * n }).OrderByDescending(x => x.Square);
        Console.WriteLine(string.Join(" ", squares));
        Expression<Func<int, Func<int, int>>> adder = a => b => a + b;
        Console.WriteLine($"{adder.Compile()(2)(3)} {adder.Compile(preferInterpretation: true)(4)(5)}");
    }

    static void Main()
    {
        Tokens();
        Handlers();
        Lifetime();
        CalleeFinishedLater();
        Trees();
    }
}
