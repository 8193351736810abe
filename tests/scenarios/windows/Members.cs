// A member function of MSVC's C++, as in COM and Direct3D, returns any struct through an address that follows `this`.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

record struct Small(int Value);
record struct Large(long First, double Second, long Third);

static unsafe class Program
{
    [UnmanagedFunctionPointer(CallingConvention.ThisCall)] delegate Small Getter(int* self, int added);

    // _swab(from, to, count) writes through its second argument.
    [DllImport("ucrtbase", EntryPoint = "_swab", CallingConvention = CallingConvention.ThisCall)]
    static extern Small Swapped(int* self, int count);
    [DllImport("ucrtbase", EntryPoint = "_swab"), UnmanagedCallConv(CallConvs = [typeof(CallConvCdecl), typeof(CallConvMemberFunction)])]
    static extern Small AlsoSwapped(int* self, int count);

    // As the compiler of C++ makes them.
    [UnmanagedCallersOnly]
    static Small* PlainSmall(int* self, Small* result, int added) { *result = new(*self + added); return result; }
    [UnmanagedCallersOnly]
    static Large* PlainLarge(int* self, Large* result, double second, long third, float last) { *result = new(*self, second + last, third); return result; }
    [UnmanagedCallersOnly]
    static int PlainNumber(int* self, int added) => *self + added;

    [UnmanagedCallersOnly(EntryPoint = "small", CallConvs = [typeof(CallConvMemberFunction)])]
    static Small MemberSmall(int* self, int added) => new(*self - added);
    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvThiscall)])]
    static Large MemberLarge(int* self, double second, long third, float last) => new(*self, second - last, third);

    static void Main()
    {
        int self = 0x01020304;
        Console.WriteLine($"{Swapped(&self, 4).Value:X} {AlsoSwapped(&self, 4).Value:X}");

        self = 100;
        void* small = (delegate* unmanaged<int*, Small*, int, Small*>)&PlainSmall;
        void* large = (delegate* unmanaged<int*, Large*, double, long, float, Large*>)&PlainLarge;
        void* number = (delegate* unmanaged<int*, int, int>)&PlainNumber;
        Console.WriteLine(((delegate* unmanaged[MemberFunction]<int*, int, Small>)small)(&self, 1));
        Console.WriteLine(((delegate* unmanaged[Stdcall, MemberFunction]<int*, int, Small>)small)(&self, 2));
        Console.WriteLine(((delegate* unmanaged[Thiscall]<int*, int, Small>)small)(&self, 3));
        Console.WriteLine(Marshal.GetDelegateForFunctionPointer<Getter>((nint)small)(&self, 4));
        Console.WriteLine(((delegate* unmanaged[MemberFunction]<int*, double, long, float, Large>)large)(&self, 1.5, 7, 0.25f));
        Console.WriteLine(((delegate* unmanaged[MemberFunction]<int*, int, int>)number)(&self, 5));
        Console.WriteLine(((delegate* unmanaged[MemberFunction]<int*, int, CLong>)number)(&self, 6));
        Console.WriteLine(((delegate* unmanaged<int*, int, Small>)number)(&self, 7));

        Getter getter = (self, added) => new(*self * added);
        small = (delegate* unmanaged[MemberFunction]<int*, int, Small>)&MemberSmall;
        large = (delegate* unmanaged[Thiscall]<int*, double, long, float, Large>)&MemberLarge;
        Small one;
        Large other;
        foreach (nint function in new[] { (nint)small, Marshal.GetFunctionPointerForDelegate(getter) })
            Console.WriteLine($"{((delegate* unmanaged<int*, Small*, int, Small*>)function)(&self, &one, 8) == &one} {one}");
        Console.WriteLine(*((delegate* unmanaged<int*, Large*, double, long, float, Large*>)large)(&self, &other, 1.5, 7, 0.25f));
        GC.KeepAlive(getter);
    }
}
