// An interface in a catch clause catches nothing, even when it comes from a generic argument.
.assembly extern System.Runtime { }
.assembly extern System.Console { }
.assembly catch_clause_types { }
#define PRINT "call void [System.Console]System.Console::WriteLine(string)"
.method static void Catch<T>(object) {
  .try { .try { ldarg.0 throw } catch !!T { pop ldstr "caught" PRINT leave done } }
  catch [System.Runtime]System.Object { pop ldstr "passed" PRINT leave done }
  done: ret
}
.method static void CatchComparable(object) {
  .try { .try { ldarg.0 throw } catch [System.Runtime]System.IComparable { pop ldstr "caught" PRINT leave done } }
  catch [System.Runtime]System.Object { pop ldstr "passed" PRINT leave done }
  done: ret
}
.method static void Main() { .entrypoint
  newobj instance void [System.Runtime]System.FormatException::.ctor()
  dup call void Catch<class [System.Runtime]System.Runtime.Serialization.ISerializable>(object)
  dup call void Catch<class [System.Runtime]System.IDisposable>(object)
  call void Catch<class [System.Runtime]System.SystemException>(object)
  ldstr "text" call void CatchComparable(object)
  ret
}
