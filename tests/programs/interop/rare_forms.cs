// The forms of marshalling that only old code asks for. UnmanagedCallersOnly methods stand in for C.
using System;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

delegate void Any([MarshalAs(AsAny)] object value, int size);
delegate void AnyBothWays([In, Out, MarshalAs(AsAny)] object value, int size);
[UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode)]
delegate void WideAny([MarshalAs(AsAny)] object value, int size);
delegate void Basic([MarshalAs(VBByRefStr)] ref string text, int size);
delegate void Counted([MarshalAs(AnsiBStr)] string text, int size);
delegate void Offset([In, Out] ArrayWithOffset array, int size);
delegate void OffsetOneWay(ArrayWithOffset array, int size);
delegate void Characters([In, Out] char[] text, int size);
delegate void Money([MarshalAs(Currency)] ref decimal amount, int size);
delegate void MoneyPointer([MarshalAs(LPStruct)] decimal amount, int size);
delegate long MoneyValue([MarshalAs(Currency)] decimal amount);
delegate nint OfType(RuntimeTypeHandle handle);
delegate nint OfMethod(RuntimeMethodHandle handle);
delegate nint OfField(RuntimeFieldHandle handle);

[StructLayout(LayoutKind.Sequential)]
record class Pair { public int A; public bool B; }

struct Account
{
    [MarshalAs(Currency)] public decimal Amount;
    [MarshalAs(AnsiBStr)] public string Name;
}

static unsafe class Program
{
    [UnmanagedCallersOnly]
    static void ShowAndChange(byte* data, int size)
    {
        Console.Write(data == null ? "null" : Convert.ToHexString(new ReadOnlySpan<byte>(data, size)));
        if (data != null) data[0]++;
    }

    [UnmanagedCallersOnly] static nint Echo(nint value) => value;

    static T Changing<T>() => Marshal.GetDelegateForFunctionPointer<T>((nint)(delegate* unmanaged<byte*, int, void>)&ShowAndChange);
    static T Echoing<T>() => Marshal.GetDelegateForFunctionPointer<T>((nint)(delegate* unmanaged<nint, nint>)&Echo);

    static void Try<T>(string name, T value, Action<T> call)
    {
        Console.Write(name + ": ");
        try { call(value); }
        catch (Exception refusal) { Console.Write(refusal.GetType()); }
        Console.WriteLine(" " + value switch { int[] all => string.Join(",", all), char[] all => Convert.ToHexString(MemoryMarshal.AsBytes<char>(all)), _ => $"{value}" });
    }

    static void Main()
    {
        Try<object>("null", null, x => Changing<Any>()(x, 0));
        Try("string", "aé", x => Changing<Any>()(x, 4));
        Try("wide string", "aé", x => Changing<WideAny>()(x, 6));
        Try("array", new[] { 1, 2 }, x => Changing<Any>()(x, 8));
        Try("array back", new[] { 1, 2 }, x => Changing<AnyBothWays>()(x, 8));
        Try("bools", new[] { true, false }, x => Changing<Any>()(x, 8));
        Try("builder", new StringBuilder("ab"), x => Changing<AnyBothWays>()(x, 3));
        Try("class", new Pair { A = 1, B = true }, x => Changing<AnyBothWays>()(x, 8));
        Try<object>("box", 5, x => Changing<AnyBothWays>()(x, 4));
        Try("no layout", new object(), x => Changing<Any>()(x, 0));

        Try("Visual Basic", "abc", x => { Changing<Basic>()(ref x, 4); Console.Write(" " + x); });
        Try("counted", "aé", x => Changing<Counted>()(x, 4));
        Try("offset", new[] { 1, 2, 3 }, x => Changing<Offset>()(new ArrayWithOffset(x, 4), 8));
        Try("offset one way", new[] { 1 }, x => Changing<OffsetOneWay>()(new ArrayWithOffset(x, 0), 4));
        Try("characters", "aé€\0\0\0".ToCharArray(), x => Changing<Characters>()(x, 6));

        Try("currency", 1.5m, x => { Changing<Money>()(ref x, 8); Console.Write(" " + x); });
        Try("currency by value", -2.25m, x => Console.Write(Echoing<MoneyValue>()(x)));
        Try("decimal pointer", 1.5m, x => Changing<MoneyPointer>()(x, 16));
        byte* memory = stackalloc byte[Marshal.SizeOf<Account>()];
        Marshal.StructureToPtr(new Account { Amount = 3.5m, Name = "Zoë" }, (nint)memory, false);
        Account account = Marshal.PtrToStructure<Account>((nint)memory);
        Console.WriteLine($"{*(long*)memory} {account.Amount} {account.Name}");
        Marshal.DestroyStructure<Account>((nint)memory);

        Try("type", typeof(int), x => Console.Write(Echoing<OfType>()(x.TypeHandle) == x.TypeHandle.Value));
        Try("method", typeof(object).GetMethod("ToString"), x => Console.Write(Echoing<OfMethod>()(x.MethodHandle) == x.MethodHandle.Value));
        Try("field", typeof(Pair).GetField("A"), x => Console.Write(Echoing<OfField>()(x.FieldHandle) == x.FieldHandle.Value));
    }
}
