// Each kind of conversion that DllImport, delegates and Marshal make.
using System;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

[StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)]
record struct Inner([field: MarshalAs(U1)] bool IsSet, [field: MarshalAs(ByValTStr, SizeConst = 4)] string Tag);

struct Item
{
    public int Id;
    public string Name;
    [MarshalAs(ByValArray, SizeConst = 2)] public bool[] Flags;
    public Inner Inner;

    public override string ToString() => $"{Id} {Name} {string.Join(',', Flags ?? [])} {Inner}";
}

[StructLayout(LayoutKind.Sequential)] class Identified { public int Id; }

[StructLayout(LayoutKind.Sequential)] class Plain { public int Value = 1; }

[StructLayout(LayoutKind.Sequential)]
class Holder
{
    public Item Item;
}

[StructLayout(LayoutKind.Sequential)] class Derived : Identified { public bool Flag; public double Weight; }
[StructLayout(LayoutKind.Sequential, Pack = 2, Size = 9)] struct Sized { public byte A; public bool B; }
[StructLayout(LayoutKind.Explicit)] struct Explicit { [FieldOffset(8)] public string Text; [FieldOffset(1)] public char Letter; }
[StructLayout(LayoutKind.Auto)] struct Auto { public int A; }
struct Empty { }
struct OddSubtypes
{
    [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = I4)] public bool[] Flags;
    [MarshalAs(ByValArray, SizeConst = 3, ArraySubType = U4)] public char[] Letters;
    [MarshalAs(ByValArray, SizeConst = 5, ArraySubType = Struct)] public byte[] Bytes;
    [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = I2)] public char[] Wide;
    [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = LPStruct)] public Sized[] Structs;
}
struct HoldsObject { public object Value; }
struct HoldsClass { public byte First; public Derived Second; public DateTime When; public decimal Price; }
struct HoldsCallback { public Program.IntFunction Function; }

class Safe() : SafeHandle(0, ownsHandle: true)
{
    public override bool IsInvalid => handle == 0;

    protected override bool ReleaseHandle() => true;
}

class Critical() : CriticalHandle(0)
{
    public override bool IsInvalid => handle == 0;
    public nint Value => handle;

    protected override bool ReleaseHandle() => true;
}

class Prefixer(string cookie) : ICustomMarshaler
{
    int cleanups;

    public static ICustomMarshaler GetInstance(string cookie)
    {
        Console.WriteLine($"  GetInstance {cookie}");
        return new Prefixer(cookie);
    }

    public nint MarshalManagedToNative(object value) => Marshal.StringToCoTaskMemUTF8(cookie + value);
    public object MarshalNativeToManaged(nint text) => Marshal.PtrToStringUTF8(text) + cookie;
    public void CleanUpManagedData(object value) { }
    public int GetNativeDataSize() => -1;

    // The C function returns its argument, so each text comes here twice.
    public void CleanUpNativeData(nint text)
    {
        Console.WriteLine("  CleanUpNativeData");
        if (++cleanups % 2 == 0) Marshal.FreeCoTaskMem(text);
    }
}

static unsafe class Program
{
    const string C = "conversions";

    public delegate int IntFunction(int value);
    delegate string TextFunction(string text);
    delegate int BufferFunction([In, Out, MarshalAs(LPArray, SizeParamIndex = 1)] int[] numbers, int count, ref string text,
        ref Item item, out bool flag, StringBuilder buffer);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode)] delegate int WideByteAt(string text, int index);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, SetLastError = true)] delegate int Failing(int code);

    [DllImport(C, EntryPoint = "identity")] static extern int FromBool(bool value);
    [DllImport(C, EntryPoint = "identity")] static extern bool ToBool(int value);
    [DllImport(C, EntryPoint = "identity")] static extern char AnsiChar(char value);
    [DllImport(C, EntryPoint = "identity", CharSet = CharSet.Unicode)] static extern char WideChar(char value);
    [DllImport(C, EntryPoint = "identity")] static extern nint FromRef(HandleRef value);
    [DllImport(C, EntryPoint = "identity")] static extern nint FromSafe(Safe value);
    [DllImport(C, EntryPoint = "identity")] static extern Critical ToCritical(nint value);
    [DllImport(C, EntryPoint = "identity")] static extern nint FromCritical(Critical value);
    [DllImport(C, EntryPoint = "identity")] static extern IntFunction SameDelegate(IntFunction value);
    [DllImport(C, EntryPoint = "identity")] static extern void TakeObject(Version value);
    [DllImport(C, EntryPoint = "identity")] static extern void TakeBadStruct(HoldsObject value);
    [DllImport(C, EntryPoint = "identity")] static extern void TakeGeneric(Func<int> value);
    [DllImport(C, EntryPoint = "identity")] static extern int[] GiveArray(nint value);
    [DllImport(C, EntryPoint = "identity_double")] static extern double FromDate(DateTime value);
    [DllImport(C, EntryPoint = "identity_double")] static extern DateTime ToDate(double value);
    [DllImport(C, EntryPoint = "byte_at")] static extern int ByteOfBools(bool[] values, int index);
    [DllImport(C, EntryPoint = "byte_at")] static extern int ByteOfChars(char[] values, int index);
    [DllImport(C, EntryPoint = "byte_at")] static extern int ByteOfGrid(short[,] values, int index);
    [DllImport(C, EntryPoint = "byte_at")] static extern int ByteOfBstr([MarshalAs(BStr)] string text, int index);
    [DllImport(C, EntryPoint = "byte_at")] static extern int ByteOfGuid([MarshalAs(LPStruct)] Guid id, int index);
    [DllImport(C, EntryPoint = "set_byte")] static extern void SetIn(bool[] values, int index, int value);
    [DllImport(C, EntryPoint = "set_byte")] static extern void SetOut([Out, MarshalAs(LPArray, ArraySubType = U1)] bool[] values, int index, int value);
    [DllImport(C, EntryPoint = "set_byte")] static extern void SetPlain(Plain value, int index, int to);
    [DllImport(C, EntryPoint = "set_byte", CharSet = CharSet.Unicode)] static extern void SetWide(StringBuilder text, int index, int value);
    [DllImport(C, EntryPoint = "store")] static extern void StoreOut(out Safe handle, nint value);
    [DllImport(C, EntryPoint = "store")] static extern void StoreRef(ref Safe handle, nint value);
    [DllImport(C, EntryPoint = "append_mark")] static extern void MarkRef(ref string text);
    [DllImport(C, EntryPoint = "append_mark")] static extern void MarkOut(out string text);
    [DllImport(C, EntryPoint = "change_records")] static extern void ChangeIn(Holder holder, int count);
    [DllImport(C, EntryPoint = "change_records")] static extern void ChangeBoth([In, Out] Holder holder, int count);
    [DllImport(C)] static extern void change_records([In, Out] Item[] items, int count);
    [DllImport(C)] static extern Holder make_record();
    [DllImport(C)] static extern void replace_record(ref Holder holder);
    [DllImport(C)] static extern void make_words([MarshalAs(LPArray, SizeParamIndex = 1)] out string[] words, out int count);
    [DllImport(C, SetLastError = true)] static extern int fail_with(int code);
    [DllImport(C, PreserveSig = false)] static extern int produce(int status);
    [DllImport(C)] static extern int call_with_buffers(BufferFunction function);
    [DllImport(C)] static extern string call_for_text(TextFunction function);
    [DllImport(C)] static extern int call_int(IntFunction function, int value);

    [DllImport(C, EntryPoint = "identity")]
    [return: MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Prefixer), MarshalCookie = "#")]
    static extern string Custom([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Prefixer), MarshalCookie = "#")] string text);

    static void Show(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception exception) { Console.WriteLine($"{label}: {exception.GetType().Name}"); }
    }

    static void Refuse(string label, Action action) => Show(label, () => { action(); return "accepted"; });

    static Item NewItem(int id) => new() { Id = id, Name = "n" + id, Flags = [true, false], Inner = new(false, "abcdef") };

    static void Values()
    {
        Show("bool", () => (FromBool(true), ToBool(256), ToBool(0)));
        Show("char", () => (AnsiChar('q'), (int)WideChar('\u4e16')));
        Show("date", () => (FromDate(new(2000, 1, 1, 12, 0, 0)), ToDate(2.25).Ticks));
        Show("text", () => (ByteOfBstr("ab", 2), ByteOfBstr("ab", -4), ByteOfBstr(null, 0), ByteOfGuid(new(7, 0, 0, new byte[8]), 0)));
        string text = "caf\u00e9";
        MarkRef(ref text);
        MarkOut(out string fresh);
        var wide = new StringBuilder("wide");
        SetWide(wide, 2, 'a');
        Show("by reference", () => (text == "caf\u00e9!", fresh, wide));
        Show("custom", () => Custom("a") + Custom("b"));
        Show("errno", () => (fail_with(5), Marshal.GetLastPInvokeError(), fail_with(0), Marshal.GetLastPInvokeError()));
        Show("hresult", () => produce(1));
        Show("failed hresult", () => produce(unchecked((int)0x80070057)));
        Show("unknown hresult", () => Marshal.GetExceptionForHR(-77) is COMException { HResult: -77 });
    }

    static void Containers()
    {
        Show("elements", () => (ByteOfBools([false, true], 4), ByteOfChars(['a', 'b'], 1), ByteOfGrid(new short[,] { { 1, 2 }, { 3, 4 } }, 4), ByteOfBools(null, 0)));
        bool[] onlyIn = [false], onlyOut = [true, false];
        SetIn(onlyIn, 0, 1);
        SetOut(onlyOut, 1, 9);
        var plain = new Plain();
        SetPlain(plain, 1, 1);
        Show("directions", () => (onlyIn[0], onlyOut[1], plain.Value));
        make_words(out string[] words, out int count);
        Show("new array", () => (words[0], words[1] == "tw\u00f6", words.Length, count));
        Item[] items = [NewItem(1), default];
        change_records(items, 2);
        Show("structs", () => string.Join("; ", items));
        Refuse("short inline array", () => change_records([new() { Flags = [true] }], 1));

        Holder holder = new() { Item = NewItem(3) }, original = holder;
        ChangeIn(holder, 1);
        Show("class in", () => holder.Item);
        ChangeBoth(holder, 1);
        Show("class in and out", () => holder.Item);
        replace_record(ref holder);
        Show("class by reference", () => (holder.Item, holder == original));
        Show("class returned", () => make_record().Item);
    }

    static void Handles()
    {
        StoreOut(out Safe handle, 11);
        Safe same = handle, changed = handle;
        StoreRef(ref same, 11);
        StoreRef(ref changed, 12);
        Show("safe", () => (FromSafe(handle), same == handle, changed == handle, FromSafe(changed)));
        Show("null safe", () => FromSafe(null));
        Show("others", () => (FromRef(new(handle, 13)), ToCritical(14).Value, FromCritical(ToCritical(15))));
    }

    static void Delegates()
    {
        Show("buffers", () => call_with_buffers((int[] numbers, int count, ref string text, ref Item item, out bool flag, StringBuilder buffer) =>
        {
            Console.WriteLine($"  {string.Join(' ', numbers)} {text} {item} {buffer}");
            (numbers[2], text, item.Id, flag, buffer.Length) = (30, "newer", 6, true, 2);
            return 1;
        }));
        Show("text", () => call_for_text(text => text + " and out"));
        IntFunction twice = value => 2 * value;
        nint pointer = Marshal.GetFunctionPointerForDelegate(twice);
        Show("round trip", () => (SameDelegate(twice) == twice, pointer == Marshal.GetFunctionPointerForDelegate(twice), ((delegate* unmanaged<int, int>)pointer)(4)));

        nint library = NativeLibrary.Load(C, typeof(Program).Assembly, null), byteAt = NativeLibrary.GetExport(library, "byte_at");
        var wide = Marshal.GetDelegateForFunctionPointer<WideByteAt>(byteAt);
        var failing = Marshal.GetDelegateForFunctionPointer<Failing>(NativeLibrary.GetExport(library, "fail_with"));
        Show("from C", () => (wide("ab", 2), Marshal.GetFunctionPointerForDelegate(wide) == byteAt, failing(9), Marshal.GetLastPInvokeError()));

        long sum = 0;
        for (int i = 0; i < 20_000; i++)
        {
            int captured = i;
            sum += call_int(value => value + captured, 1);
        }
        Show("short-lived delegates", () => (sum, ((delegate* unmanaged<int, int>)pointer)(5)));
        GC.KeepAlive(twice);
    }

    static void Structures()
    {
        foreach (Type type in new[] { typeof(Item), typeof(Inner), typeof(Derived), typeof(Sized), typeof(Explicit), typeof(Empty),
            typeof(HoldsClass), typeof(bool), typeof(char), typeof(int*), typeof(Guid), typeof(Int128), typeof(Auto), typeof(HoldsObject),
            typeof(string), typeof(int[]), typeof(DayOfWeek), typeof(DateTime), typeof(OddSubtypes), typeof(void) })
            Show($"size of {type.Name}", () => Marshal.SizeOf(type));
        Show("offsets", () => (Marshal.OffsetOf<Item>("Inner"), Marshal.OffsetOf<Derived>("Weight"), Marshal.OffsetOf<Sized>("B"), Marshal.OffsetOf<HoldsClass>("When")));

        nint memory = Marshal.AllocHGlobal(128);
        Marshal.StructureToPtr(NewItem(8), memory, false);
        Marshal.StructureToPtr(NewItem(9), memory, true);
        Show("through memory", () => (Marshal.ReadInt32(memory), Marshal.PtrToStructure<Item>(memory)));
        Marshal.DestroyStructure<Item>(memory);
        Marshal.StructureToPtr(new HoldsClass { Second = new() { Id = 2, Flag = true }, When = new(2020, 2, 2), Price = 1.5m }, memory, false);
        var copy = Marshal.PtrToStructure<HoldsClass>(memory);
        Show("class in place", () => (copy.Second.Id, copy.Second.Flag, copy.When.Year, copy.Price == 1.5m));
        IntFunction negate = value => -value;
        Marshal.StructureToPtr(new HoldsCallback { Function = negate }, memory, false);
        Show("delegate field", () => Marshal.PtrToStructure<HoldsCallback>(memory).Function == negate);
        Refuse("automatic layout", () => Marshal.StructureToPtr(new Auto(), memory, false));
        Marshal.FreeHGlobal(memory);
    }

    static void Main()
    {
        Values();
        Containers();
        Handles();
        Delegates();
        Structures();
        Refuse("class with no layout", () => TakeObject(new(1, 0)));
        Refuse("object field", () => TakeBadStruct(default));
        Refuse("generic delegate", () => TakeGeneric(() => 1));
        Refuse("array result", () => GiveArray(0));
    }
}
