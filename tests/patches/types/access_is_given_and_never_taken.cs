// Code in another assembly was denied a member that a patch then opens, or is first compiled after a patch has hidden one.
using System;
using System.Reflection;
using System.Reflection.Emit;

#if !V2
[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Friend")]
#endif

const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static;
Func<int> Caller(string assembly, Type owner, string name)
{
    TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new(assembly), AssemblyBuilderAccess.Run).DefineDynamicModule(assembly).DefineType("Caller");
    ILGenerator il = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), []).GetILGenerator();
    if (owner.GetField(name, All) is FieldInfo field) il.Emit(OpCodes.Ldsfld, field);
    else il.Emit(OpCodes.Call, owner.GetMethod(name, All));
    il.Emit(OpCodes.Ret);
    MethodInfo run = type.CreateType().GetMethod("Run");
    return () => run.CreateDelegate<Func<int>>()();
}

Func<int> opened = Caller("Mod", typeof(Bank), "Opened"), secret = Caller("Mod", typeof(Bank), "Secret");
Func<int>[] old =
[
    Caller("Mod", typeof(Bank), "Closed"), Caller("Mod", typeof(Bank), "Gold"), Caller("Mod", typeof(Ledger), "Sum"),
    Caller("Friend", typeof(Bank), "Shared"),
];
for (int i = 0; i < 10; i++) Test.Expect("MethodAccessException", () => opened());
Test.Expect("MethodAccessException", () => secret());
Test.Patch(args[0]);
Test.Expect("1", () => opened());
Test.Expect("2 3 4 5", () => string.Join(" ", Array.ConvertAll(old, use => use())));
Test.Expect("MethodAccessException", () => secret());
Test.Expect("MethodAccessException", () => Caller("Mod", typeof(Bank), "Shared")());

public static class Bank
{
#if V2
    public static int Opened() => 1;
    static int Closed() => 2;
    internal static int Gold = 3;
#else
    static int Opened() => 1;
    public static int Closed() => 2;
    public static int Gold = 3;
#endif
    internal static int Shared() => 5;
    static int Secret() => 6;
}

#if !V2
public
#endif
static class Ledger
{
    public static int Sum() => 4;
}
