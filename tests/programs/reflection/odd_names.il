// Reflection over names and attributes that C# cannot write.
.assembly extern System.Runtime { }
.assembly extern System.Console { }
.assembly odd_names { }
#define PRINT "call void [System.Console]System.Console::WriteLine(object)"
#define TYPE "class [System.Runtime]System.Type"
#define OF "call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)"

.class public Space.Outer {
  .custom instance void class [System.Runtime]System.ObsoleteAttribute::.ctor()
  .field public static int32 own
  .custom instance void class [System.Runtime]System.ThreadStaticAttribute::.ctor()
  .class nested public a.b.c { .class nested public d.e { } }
  .class nested public z { }
  .class nested public 'f+g,h' { }
}

.method static void Show(TYPE given) {
  ldarg.0 callvirt instance string [System.Runtime]System.Reflection.MemberInfo::get_Name() PRINT
  ldarg.0 callvirt instance string [System.Runtime]System.Type::get_Namespace() PRINT
  ldarg.0 callvirt instance string [System.Runtime]System.Type::get_FullName() PRINT
  ldarg.0 callvirt instance string [System.Runtime]System.Type::get_AssemblyQualifiedName()
  call TYPE [System.Runtime]System.Type::GetType(string) PRINT
  ldarg.0 callvirt instance string [System.Runtime]System.Type::get_FullName()
  callvirt instance string [System.Runtime]System.String::ToUpperInvariant() ldc.i4.0 ldc.i4.1
  call TYPE [System.Runtime]System.Type::GetType(string, bool, bool) PRINT
  ldarg.0 callvirt instance TYPE [System.Runtime]System.Type::get_DeclaringType()
  ldarg.0 callvirt instance string [System.Runtime]System.Reflection.MemberInfo::get_Name()
  callvirt instance TYPE [System.Runtime]System.Type::GetNestedType(string) PRINT
  ret
}

.method static void Other() { ldsfld int32 Space.Outer::own box int32 PRINT ret }

.method static void Main() { .entrypoint
  ldtoken Space.Outer/a.b.c/d.e OF call void Show(TYPE)
  ldtoken Space.Outer/z OF call void Show(TYPE)
  ldtoken Space.Outer/'f+g,h' OF call void Show(TYPE)
  ldstr "Space.Outer+b.c" call TYPE [System.Runtime]System.Type::GetType(string) PRINT
  ldtoken Space.Outer OF ldc.i4.0
  callvirt instance object[] [System.Runtime]System.Reflection.MemberInfo::GetCustomAttributes(bool) ldc.i4.0 ldelem.ref PRINT
  ldc.i4.5 stsfld int32 Space.Outer::own
  ldnull ldftn void Other() newobj instance void [System.Runtime]System.Action::.ctor(object, native int)
  call class [System.Runtime]System.Threading.Tasks.Task [System.Runtime]System.Threading.Tasks.Task::Run(class [System.Runtime]System.Action)
  callvirt instance void [System.Runtime]System.Threading.Tasks.Task::Wait()
  ret
}
