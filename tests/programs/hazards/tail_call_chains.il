// Explicit tail calls use no stack, whatever lies between the caller and the callee.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly tail_call_chains { }

.class interface public abstract IStep
{
  .method public abstract virtual newslot instance int32 Go(int32 left) { }
}

.class public sequential sealed Step`1<T> extends [System.Runtime]System.ValueType implements IStep
{
  .method public virtual final newslot instance int32 Go(int32 left)
  {
    ldarg.1 brtrue more ldc.i4.1 ret
  more:
    ldsfld class IStep Chains::Box ldarg.1 ldc.i4.1 sub
    tail. callvirt instance int32 IStep::Go(int32) ret
  }
}

.class public sequential sealed OpenStep extends [System.Runtime]System.ValueType implements IStep
{
  .method public virtual final newslot instance int32 Go(int32 left)
  {
    ldarg.1 brtrue more ldc.i4.2 ret
  more:
    ldsfld class [System.Runtime]System.Func`3<class IStep, int32, int32> Chains::Open
    ldsfld class IStep Chains::Box ldarg.1 ldc.i4.1 sub
    tail. callvirt instance !2 class [System.Runtime]System.Func`3<class IStep, int32, int32>::Invoke(!0, !1) ret
  }
}

.class public sequential sealed Large extends [System.Runtime]System.ValueType
{
  .size 4000
  .field public int32 Left
}

.class public abstract sealed Chains extends [System.Runtime]System.Object
{
  .field public static class IStep Box
  .field public static class [System.Runtime]System.Func`2<int32, int32> Next
  .field public static class [System.Runtime]System.Func`3<class IStep, int32, int32> Open
  .field public static native int Function

  .method public static int32 ThroughDelegate(int32 left)
  {
    ldarg.0 brtrue more ldc.i4.3 ret
  more:
    ldsfld class [System.Runtime]System.Func`2<int32, int32> Chains::Next ldarg.0 ldc.i4.1 sub
    tail. callvirt instance !1 class [System.Runtime]System.Func`2<int32, int32>::Invoke(!0) ret
  }

  .method public static int32 ThroughPointer(int32 left)
  {
    ldarg.0 brtrue more ldc.i4.4 ret
  more:
    ldarg.0 ldc.i4.1 sub ldsfld native int Chains::Function
    tail. calli int32(int32) ret
  }

  .method public static int32 WithBlock(int32 left)
  {
    ldc.i4 256 localloc ldarg.0 stind.i4
    ldarg.0 brtrue more ldc.i4.5 ret
  more:
    ldarg.0 ldc.i4.1 sub tail. call int32 Chains::WithBlock(int32) ret
  }

  .method public static int32 WithPinned(int32 left, string text)
  {
    .locals init (string pinned held)
    ldarg.1 stloc.0
    ldarg.0 brtrue more ldc.i4.6 ret
  more:
    ldarg.0 ldc.i4.1 sub ldarg.1 tail. call int32 Chains::WithPinned(int32, string) ret
  }

  .method public static int32 Grow(int32 left, int32 kept)
  {
    .locals init (valuetype Large large)
    ldloca.s large ldarg.0 stfld int32 Large::Left
    ldloc.0 ldarg.1 tail. call int32 Chains::Shrink(valuetype Large, int32) ret
  }

  .method public static int32 Shrink(valuetype Large large, int32 kept)
  {
    ldarga.s large ldfld int32 Large::Left brtrue more ldarg.1 ret
  more:
    ldarga.s large ldfld int32 Large::Left ldc.i4.1 sub ldarg.1 tail. call int32 Chains::Grow(int32, int32) ret
  }

  .method public static void Main()
  {
    .entrypoint
    .maxstack 8
    .locals init (valuetype Step`1<string> step, valuetype OpenStep open)
    ldloc.0 box valuetype Step`1<string> dup stsfld class IStep Chains::Box
    ldc.i4 400000 callvirt instance int32 IStep::Go(int32) call void [System.Console]System.Console::WriteLine(int32)

    ldtoken class [System.Runtime]System.Func`3<class IStep, int32, int32>
    call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
    ldtoken method instance int32 IStep::Go(int32)
    call class [System.Runtime]System.Reflection.MethodBase [System.Runtime]System.Reflection.MethodBase::GetMethodFromHandle(valuetype [System.Runtime]System.RuntimeMethodHandle)
    castclass [System.Runtime]System.Reflection.MethodInfo
    call class [System.Runtime]System.Delegate [System.Runtime]System.Delegate::CreateDelegate(class [System.Runtime]System.Type, class [System.Runtime]System.Reflection.MethodInfo)
    castclass class [System.Runtime]System.Func`3<class IStep, int32, int32>
    stsfld class [System.Runtime]System.Func`3<class IStep, int32, int32> Chains::Open
    ldloc.1 box OpenStep dup stsfld class IStep Chains::Box
    ldc.i4 400000 callvirt instance int32 IStep::Go(int32) call void [System.Console]System.Console::WriteLine(int32)

    ldnull ldftn int32 Chains::ThroughDelegate(int32)
    newobj instance void class [System.Runtime]System.Func`2<int32, int32>::.ctor(object, native int)
    dup stsfld class [System.Runtime]System.Func`2<int32, int32> Chains::Next
    ldc.i4 400000 callvirt instance !1 class [System.Runtime]System.Func`2<int32, int32>::Invoke(!0) call void [System.Console]System.Console::WriteLine(int32)

    ldftn int32 Chains::ThroughPointer(int32) stsfld native int Chains::Function
    ldc.i4 400000 call int32 Chains::ThroughPointer(int32) call void [System.Console]System.Console::WriteLine(int32)
    ldc.i4 400000 call int32 Chains::WithBlock(int32) call void [System.Console]System.Console::WriteLine(int32)
    ldc.i4 400000 ldstr "text" call int32 Chains::WithPinned(int32, string) call void [System.Console]System.Console::WriteLine(int32)
    ldc.i4 50000 ldc.i4.7 call int32 Chains::Grow(int32, int32) call void [System.Console]System.Console::WriteLine(int32)
    ret
  }
}
