// An accessor finds the overload that is written as it is, even where type arguments or modifiers alone tell them apart.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

class Pair<A, B>
{
    A first = default;
    string Take(A item) => "A" + first;
    string Take(B item) => "B";
    string Mix<U>(List<A> items, U other) => "A, U";
    string Mix<U>(List<U> items, A other) => "U, A";
}

static class Access<A, B>
{
    [UnsafeAccessor(Method, Name = "Take")] public static extern string TakeFirst(Pair<A, B> pair, A item);
    [UnsafeAccessor(Method, Name = "Take")] public static extern string TakeSecond(Pair<A, B> pair, B item);
    [UnsafeAccessor(Method, Name = "Mix")] public static extern string MixOwn<U>(Pair<A, B> pair, List<A> items, U other);
    [UnsafeAccessor(Method, Name = "Mix")] public static extern string MixOther<U>(Pair<A, B> pair, List<U> items, A other);
    [UnsafeAccessor(Field, Name = "first")] public static extern ref B Mistyped(Pair<A, B> pair);
}

unsafe class Caller
{
    string Call(delegate* unmanaged[Cdecl]<void> function) => "cdecl";
    string Call(delegate* unmanaged[Stdcall]<void> function) => "stdcall";
    string Call(delegate* unmanaged[Cdecl, MemberFunction]<void> function) => "cdecl member";
    string Call(delegate* unmanaged[Stdcall, MemberFunction]<void> function) => "stdcall member";
}

static unsafe class Program
{
    [UnsafeAccessor(Method, Name = "Call")] static extern string Cdecl(Caller caller, delegate* unmanaged[Cdecl]<void> function);
    [UnsafeAccessor(Method, Name = "Call")] static extern string Member(Caller caller, delegate* unmanaged[Cdecl, MemberFunction]<void> function);
    [UnsafeAccessor(Method, Name = "Call")] static extern string Neither(Caller caller, delegate* unmanaged[Fastcall]<void> function);

    static void Show(Func<object> use)
    {
        try { Console.WriteLine(use()); } catch (Exception e) { Console.WriteLine(e.GetType()); }
    }

    static void Main()
    {
        Show(() => Access<int, int>.TakeFirst(new(), 1));
        Show(() => Access<int, int>.TakeSecond(new(), 1));
        Show(() => Access<string, string>.MixOwn(new(), null, ""));
        Show(() => Access<string, string>.MixOther<string>(new(), null, ""));
        Show(() => Access<int, int>.Mistyped(new()));
        Show(() => Cdecl(new(), null));
        Show(() => Member(new(), null));
        Show(() => Neither(new(), null));
    }
}
