// A type made at run time derives from a class that is then patched, and calls it. Another is made afterwards.
using System;
using System.Reflection;
using System.Reflection.Emit;

ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new("Proxies"), AssemblyBuilderAccess.Run).DefineDynamicModule("Proxies");
Sword early = Proxy("Early", "Damage");
Test.Expect("100000", () => Swing(early));
Test.Patch(args[0]);
Test.Expect("200000", () => Swing(early));
Test.Expect("700000", () => Swing(Proxy("Late", "Added")));

static int Swing(Sword sword)
{
    int total = 0;
    for (int i = 0; i < 100_000; i++) total += sword.Hit();
    return total;
}

Sword Proxy(string name, string callee)
{
    TypeBuilder type = module.DefineType(name, TypeAttributes.Public, typeof(Sword));
    ILGenerator il = type.DefineMethod("Hit", MethodAttributes.Public | MethodAttributes.Virtual, typeof(int), []).GetILGenerator();
    il.Emit(OpCodes.Ldarg_0);
    il.Emit(OpCodes.Call, typeof(Sword).GetMethod(callee, BindingFlags.NonPublic | BindingFlags.Instance));
    il.Emit(OpCodes.Ret);
    return (Sword)Activator.CreateInstance(type.CreateType());
}

public abstract class Sword
{
    public abstract int Hit();
#if V2
    protected int Damage() => 2;
    protected int Added() => 7;
#else
    protected int Damage() => 1;
#endif
}
