// The constraints of the framework's generics hold for other code as any library's do.
.assembly extern System.Runtime { }
.assembly extern System.Console { }
.assembly extern System.Collections { }
.assembly framework_constraints { }
#define SPAN "valuetype [System.Runtime]System.Span`1<int32>"

.method static void Fits() noinlining { .locals init (valuetype [System.Runtime]System.Nullable`1<int32> a) ldloca a initobj valuetype [System.Runtime]System.Nullable`1<int32> ret }
.method static void NullableOfClass() noinlining { sizeof valuetype [System.Runtime]System.Nullable`1<string> pop ret }
.method static void ListOfSpans() noinlining { newobj instance void class [System.Collections]System.Collections.Generic.List`1<SPAN>::.ctor() pop ret }
.method static void ActionOfSpan() noinlining { ldnull castclass class [System.Runtime]System.Action`1<SPAN> pop ret }
.method static void TokenOfWeakInteger() noinlining { ldtoken class [System.Runtime]System.WeakReference`1<int32> pop ret }
.method static void NamesOfString() noinlining { call string[] [System.Runtime]System.Enum::GetNames<string>() pop ret }

.method static void Try(method void *() test) {
  .try { ldarg test calli void() ldstr "ran" call void [System.Console]System.Console::WriteLine(string) leave done }
  catch [System.Runtime]System.Exception {
    callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Object::GetType()
    call void [System.Console]System.Console::WriteLine(object)
    leave done
  }
  done: ret
}

.method static void Main() { .entrypoint
  ldftn void Fits() call void Try(method void *())
  ldftn void NullableOfClass() call void Try(method void *())
  ldftn void ListOfSpans() call void Try(method void *())
  ldftn void ActionOfSpan() call void Try(method void *())
  ldftn void TokenOfWeakInteger() call void Try(method void *())
  ldftn void NamesOfString() call void Try(method void *())
  ret
}
