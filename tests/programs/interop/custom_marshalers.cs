// The calls that a custom marshaler gets, and their order, for each way to pass a value to C and from it.
using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.UnmanagedType;

class Logger : ICustomMarshaler
{
    public static ICustomMarshaler GetInstance(string cookie) => new Logger();
    public object MarshalNativeToManaged(nint native) { Console.Write($" read({native})"); return "m" + native; }
    public nint MarshalManagedToNative(object managed) { Console.Write($" write({managed})"); return 70; }
    public void CleanUpManagedData(object managed) => Console.Write($" drop({managed})");
    public void CleanUpNativeData(nint native) => Console.Write($" free({native})");
    public int GetNativeDataSize() => -1;
}

delegate void ByValue([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] object value);
delegate void In([In, MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] object value);
delegate void Out([Out, MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] object value);
delegate void InOut([In, Out, MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] object value);
delegate void Ref([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] ref object value);
delegate void InRef([In, MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] ref object value);
delegate void OutRef([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] out object value);
[return: MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] delegate object Result([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logger))] object value);

static unsafe class Program
{
    [UnmanagedCallersOnly] static nint Take(nint value) { Console.Write($" C({value})"); return value == 0 ? 0 : 9; }
    [UnmanagedCallersOnly] static void Change(nint* value) { Console.Write($" C({*value})"); *value = 8; }

    static T Import<T>(void* function)
    {
        Console.Write($"\nto C, {typeof(T)}:");
        return Marshal.GetDelegateForFunctionPointer<T>((nint)function);
    }

    static void Export<T>(T callback, nint value, bool byReference = false)
    {
        Console.Write($"\nfrom C, {typeof(T)}:");
        ((delegate* unmanaged<nint, nint>)Marshal.GetFunctionPointerForDelegate(callback))(byReference ? (nint)(&value) : value);
        Console.Write($" left {value}");
        GC.KeepAlive(callback);
    }

    static object Run(object value)
    {
        Console.Write($" run({value})");
        return value == null ? null : "new";
    }

    static void Main()
    {
        void* take = (delegate* unmanaged<nint, nint>)&Take, change = (delegate* unmanaged<nint*, void>)&Change;
        foreach (object given in new[] { "given", null })
        {
            object value;
            Import<ByValue>(take)(given);
            Import<In>(take)(given);
            Import<InOut>(take)(given);
            value = given;
            Import<Ref>(change)(ref value);
            Console.Write($" left {value}");
            value = given;
            Import<InRef>(change)(ref value);
            Console.Write($" left {value}");
            value = given;
            Import<OutRef>(change)(out value);
            Console.Write($" left {value}");
            Console.Write($" gave {Import<Result>(take)(given)}");

            nint native = given == null ? 0 : 3;
            Export<ByValue>(x => Run(x), native);
            Export<In>(x => Run(x), native);
            Export<Out>(x => Run(x), native);
            Export<InOut>(x => Run(x), native);
            Export<Ref>((ref object x) => x = Run(x), native, true);
            Export<InRef>((ref object x) => x = Run(x), native, true);
            Export<OutRef>((out object x) => x = Run(given), native, true);
            Export<Result>(Run, native);
        }
    }
}
