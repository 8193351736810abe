// Makes collectible assemblies and uses their types. Memory must level off.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

int rounds = int.Parse(args[0]);
long total = 0;
WeakReference first = Round(0);
Play(rounds / 2);
long settled = Environment.WorkingSet;
Play(rounds);
Console.WriteLine($"{total} {first.IsAlive}");
Console.Error.WriteLine((Environment.WorkingSet - settled) / rounds);

void Play(int count)
{
    for (int i = 0; i < count; i++)
    {
        Round(i);
        if (i % 100 == 0) GC.Collect();
    }
}

WeakReference Round(int number)
{
    ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new($"Round{number}"), AssemblyBuilderAccess.RunAndCollect)
        .DefineDynamicModule("Round");
    TypeBuilder builder = module.DefineType("Rule", TypeAttributes.Public, null, [typeof(IRule)]);
    builder.SetCustomAttribute(new(typeof(ObsoleteAttribute).GetConstructor([]), []));
    FieldBuilder kept = builder.DefineField("kept", typeof(byte[]), FieldAttributes.Static);
    ILGenerator il = builder.DefineMethod("Apply", MethodAttributes.Public | MethodAttributes.Virtual, typeof(int), []).GetILGenerator();
    il.Emit(OpCodes.Ldc_I4, 10_000);
    il.Emit(OpCodes.Newarr, typeof(byte));
    il.Emit(OpCodes.Stsfld, kept);
    il.Emit(OpCodes.Ldstr, $"{number}");
    il.Emit(OpCodes.Call, typeof(int).GetMethod("Parse", [typeof(string)]));
    il.Emit(OpCodes.Ret);
    Type type = builder.CreateType();
    var rules = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(type));
    rules.Add(Activator.CreateInstance(type));
    total += ((IRule)rules[0]).Apply() + type.GetCustomAttributes(false).Length;
    return new WeakReference(type);
}

public interface IRule
{
    int Apply();
}
