// Which types load: each breaks one rule, or comes close to it.
.assembly extern System.Runtime { }
.assembly extern System.Console { }
.assembly malformed_types { }

.class interface abstract IJob { .method public abstract virtual newslot instance void Work() { } }
.class interface abstract IMake { .method public abstract virtual newslot instance void Make<T>() { } }
.class interface abstract IStatic { .method public abstract virtual static void Work() { } }
.class abstract Base {
  .method public virtual newslot instance object Get() { ldnull ret }
  .method public virtual newslot final instance void Sealed() { ret }
  .method public instance void Plain() { ret }
  .method private strict virtual newslot instance void Private() { ret }
  .method assembly virtual newslot instance void Internal() { ret }
  .method famorassem virtual newslot instance void Either() { ret }
  .method public virtual newslot instance void Make<class T>() { ret }
}
.class abstract Open { .method public abstract virtual newslot instance void Work() { } }

// Implementations.
.class LacksInterfaceMethod implements IJob { }
.class abstract AbstractLacksIt implements IJob { }
.class HeirLacksIt extends AbstractLacksIt { }
.class LacksStatic implements IStatic { }
.class StaticByName implements IStatic { .method public static void Work() { ret } }
.class LacksAbstract extends Open { }
.class HidesAbstract extends Open { .method public virtual newslot instance void Work() { ret } }
.class PrivateByName implements IJob { .method private virtual newslot instance void Work() { ret } }
.class PlainByName implements IJob { .method public instance void Work() { ret } }
.class sealed LacksInStruct extends [System.Runtime]System.ValueType implements IJob { }
.class LacksDispose implements [System.Runtime]System.IDisposable { }
.class interface abstract IDefault implements IJob { .method private virtual final instance void A() { .override IJob::Work ret } }
.class interface abstract IOther implements IJob { .method private virtual final instance void A() { .override IJob::Work ret } }
.class interface abstract IAgain implements IDefault, IJob { .method private abstract virtual final instance void A() { .override IJob::Work } }
.class HasDefault implements IDefault { }
.class HasTwoDefaults implements IDefault, IOther { }
.class AbstractAgain implements IAgain { }
.class ImplementsMalformed implements INotFinal { }

// Overrides by name.
.class OverridesSealed extends Base { .method public virtual instance void Sealed() { ret } }
.class OverridesPlain extends Base { .method public virtual instance void Plain() { ret } }
.class Narrows extends Base { .method family virtual instance object Get() { ldnull ret } }
.class InternalToFamily extends Base { .method family virtual instance void Internal() { ret } }
.class EitherToFamily extends Base { .method family virtual instance void Either() { ret } }
.class Widens extends Base { .method public virtual instance void Internal() { ret } }
.class AddsConstraint extends Base { .method public virtual instance void Make<class .ctor T>() { ret } }
.class AddsTypeConstraint extends Base { .method public virtual instance void Make<class (IJob) T>() { ret } }
.class DropsConstraint extends Base { .method public virtual instance void Make<T>() { ret } }
.class ConstrainsInterface implements IMake { .method public virtual newslot instance void Make<class T>() { ret } }

// Explicit overrides.
.class Twice implements IJob {
  .method public virtual newslot instance void A() { .override IJob::Work ret }
  .method public virtual newslot instance void B() { .override IJob::Work ret }
}
.class TwiceInClass extends Open {
  .method public virtual newslot instance void A() { .override Open::Work ret }
  .method public virtual newslot instance void B() { .override Open::Work ret }
}
.class TwiceStatic implements IStatic {
  .method public static void A() { .override method void IStatic::Work() ret }
  .method public static void B() { .override method void IStatic::Work() ret }
}
.class interface abstract ITwice implements IJob {
  .method private virtual final instance void A() { .override IJob::Work ret }
  .method private virtual final instance void B() { .override IJob::Work ret }
}
.class OtherParameters implements IJob { .method public virtual newslot instance void A(int32) { .override method instance void IJob::Work() ret } }
.class OtherArity implements IMake { .method public virtual newslot instance void A() { .override method instance void IMake::Make<[1]>() ret } }
.class NotImplemented { .method public virtual newslot instance void A() { .override IJob::Work ret } }
.class NotDerived { .method public virtual newslot instance void A() { .override Open::Work ret } }
.class PlainBody implements IJob { .method public instance void A() { .override IJob::Work ret } }
.class StaticBody implements IJob { .method public static void A() { .override method instance void IJob::Work() ret } }
.class OfSealed extends Base { .method public virtual newslot instance void A() { .override Base::Sealed ret } }
.class OfPrivate extends Base { .method public virtual newslot instance void A() { .override Base::Private ret } }
.class OfPlain extends Base { .method public virtual newslot instance void A() { .override Base::Plain ret } }
.class OfNothing extends Base { .method public virtual newslot instance void A() { .override [System.Runtime]System.Object::Gone ret } }
.class interface abstract INotFinal implements IJob { .method private virtual instance void A() { .override IJob::Work ret } }
.class Covariant extends Base { .method public virtual newslot instance string A() { .override method instance object Base::Get() ldnull ret } }
.class CovariantAstray extends Covariant { .method public virtual newslot instance class Open B() { .override method instance object Base::Get() ldnull ret } }
.class CovariantUndone extends Covariant { .method public virtual newslot instance object B() { .override method instance object Base::Get() ldnull ret } }
.class CovariantUndoneByName extends Covariant { .method public virtual instance object Get() { ldnull ret } }
.class CovariantValue extends Base { .method public virtual newslot instance int32 A() { .override method instance object Base::Get() ldc.i4.0 ret } }
.class CovariantParameter`1<T> extends Base { .method public virtual newslot instance !T A() { .override method instance object Base::Get() ldnull throw } }

// A type's own rows.
.class InitializerWithParameter { .method private specialname rtspecialname static void .cctor(int32) { ret } }
.class SpecialName { .method public specialname rtspecialname instance void A() { ret } }
.class sealed SynchronizedStruct extends [System.Runtime]System.ValueType { .method public static void A() synchronized { ret } }
.class RuntimeMethod { .method public static void A() runtime managed { } }
.class GenericImport`1<T> { .method public static pinvokeimpl("c") void abort() preservesig { } }
.class GenericVararg`1<T> { .method public static vararg void A() { ret } }
.class OpenDelegate extends [System.Runtime]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed { }
  .method public virtual instance void Invoke() runtime managed { }
}
.class sequential SequentialHeir extends Open { .method public virtual instance void Work() { ret } }
.class LiteralInstanceField { .field public literal int32 limit = int32(4) }
.class explicit sealed RefOverObject extends [System.Runtime]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
  .field [0] public int32& a
  .field [0] public object b
}
.class explicit sealed SpanOverObject extends [System.Runtime]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
  .field [0] public object b
  .field [0] public valuetype [System.Runtime]System.Span`1<int32> a
}
.class explicit sealed SpanOverRef extends [System.Runtime]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
  .field [0] public valuetype [System.Runtime]System.Span`1<int32> a
  .field [0] public int32& b
  .field [16] public object c
}

// Generics.
.class VariantClass`1<+T> { }
.class VariantMethod { .method public static void A<+T>() { ret } }
.class interface abstract IOut`1<+T> { .method public abstract virtual instance !T[] A(class [System.Runtime]System.Action`1<!T>) { } }
.class interface abstract IOutAsParameter`1<+T> { .method public abstract virtual instance void A(!T) { } }
.class interface abstract IOutByReference`1<+T> { .method public abstract virtual instance !T& A() { } }
.class interface abstract IOutInStatic`1<+T> { .method public static void A(!T) { ret } }
.class interface abstract IOutAsConstraint`1<+T> { .method public abstract virtual instance void A<(!T) U>() { } }
.class interface abstract IInAsResult`1<-T> { .method public abstract virtual instance class [System.Runtime]System.Func`1<!T> A() { } }
.class interface abstract IInInherited`1<-T> implements class IOut`1<!T> { }
.class interface abstract IForClasses`1<class T> { }
.class BreaksConstraint implements class IForClasses`1<int32> { }
.class Circular`2<(!U) T, (!T) U> { }
.class CircularMethod { .method public static void A<(!!T) T>() { ret } }
.class Holder`1<T> { }
.class Recurs`1<T> extends class Holder`1<class Recurs`1<!T>> { }
.class abstract BreaksFrameworkConstraint implements class [System.Runtime]System.Numerics.INumber`1<string> { }
.class sealed GenericEnum`1<T> extends [System.Runtime]System.Enum { .field public specialname rtspecialname int32 value__ }

// Overrides of a class's own methods.
.class OverridesItself { .method public virtual newslot instance void A() { .override OverridesItself::A ret } }
.class OwnChain {
  .method public virtual newslot instance void A() { ret }
  .method public virtual newslot instance void B() { .override OwnChain::A ret }
  .method public virtual newslot instance void C() { .override OwnChain::B ret }
}
.class OwnThroughInstance`1<T> {
  .method public virtual newslot instance void A() { ret }
  .method public virtual newslot instance void B() { .override method instance void class OwnThroughInstance`1<!T>::A() ret }
}

// Rows that ask for no implementation. C# writes the first for an embedded COM interface.
.class interface abstract import IWithGap { .method public specialname rtspecialname instance void _VtblGap1_4() runtime managed { } }
.class interface abstract IWithAbstractGap { .method public specialname rtspecialname abstract virtual instance void _VtblGap1_4() { } }
.class interface abstract IPlainStatic { .method public abstract static void Work() { } }
.class LacksNothing implements IWithGap, IWithAbstractGap, IPlainStatic { }

// Delegates and inline arrays.
.class sealed LacksInvoke extends [System.Runtime]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed { }
}
.class sealed LacksConstructor extends [System.Runtime]System.MulticastDelegate {
  .method public virtual instance void Invoke() runtime managed { }
}
.class sealed HasUnknownMethod extends [System.Runtime]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed { }
  .method public virtual instance void Invoke() runtime managed { }
  .method public virtual instance void Other() runtime managed { }
}
.class sequential sealed SizedInlineArray extends [System.Runtime]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.InlineArrayAttribute::.ctor(int32) = { int32(2) }
  .size 40
  .field public int32 first
}

.class Program {
  .method static void Try(int32 row) {
    .try {
      ldtoken Program
      call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
      callvirt instance class [System.Runtime]System.Reflection.Module [System.Runtime]System.Type::get_Module()
      ldarg row
      callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Reflection.Module::ResolveType(int32)
      call void [System.Console]System.Console::WriteLine(object)
      leave done
    } catch [System.Runtime]System.Exception {
      callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Object::GetType()
      call void [System.Console]System.Console::WriteLine(object)
      leave done
    }
    done: ret
  }

  // Prints each type that loads, and the exception's type for each other.
  .method static void Main() { .entrypoint
    .locals (int32 row)
    ldc.i4 0x02000002 stloc row
  next:
    ldloc row call void Program::Try(int32)
    ldloc row ldc.i4.1 add dup stloc row
    ldtoken Program
    call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
    callvirt instance int32 [System.Runtime]System.Reflection.MemberInfo::get_MetadataToken()
    blt next
    ret
  }
}
