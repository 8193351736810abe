// A method that machine code cannot hold: C# makes no explicit tail call, so this one is emitted.
using System;
using System.Reflection.Emit;

var method = new DynamicMethod("Relay", typeof(int), [typeof(string)]);
ILGenerator il = method.GetILGenerator();
il.Emit(OpCodes.Ldarg_0);
il.Emit(OpCodes.Tailcall);
il.Emit(OpCodes.Call, typeof(int).GetMethod("Parse", [typeof(string)]));
il.Emit(OpCodes.Ret);
Console.WriteLine(method.CreateDelegate<Func<string, int>>()("42"));
