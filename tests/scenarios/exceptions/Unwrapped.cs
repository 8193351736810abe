// Catches a thrown string in an assembly that has RuntimeCompatibility, but does not ask for wrappers.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

#if EXPLICIT
[assembly: RuntimeCompatibility(WrapNonExceptionThrows = false)]
#else
[assembly: RuntimeCompatibility]
#endif

var thrower = new DynamicMethod("Throw", null, null);
ILGenerator code = thrower.GetILGenerator();
code.Emit(OpCodes.Ldstr, "no exception");
code.Emit(OpCodes.Throw);
try { thrower.CreateDelegate<Action>()(); }
catch (Exception) { Console.WriteLine("wrapped"); }
catch { Console.WriteLine("bare"); }
