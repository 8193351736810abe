// What FieldInfo.SetValueDirect makes of each kind of value, for each kind of field.
using System;
using System.Reflection;

unsafe
{
    object[] values =
    [
        null, true, 'c', (sbyte)-1, (byte)100, (short)-3, (ushort)65, -5, 6u, -7L, 8ul, 1.5f, 2.5, (nint)9, (nuint)10,
        DayOfWeek.Friday, Small.One, "text", 1m, Pointer.Box((void*)11, typeof(int*)), Pointer.Box((void*)12, typeof(long*)),
    ];
    foreach (FieldInfo field in typeof(Fields).GetFields())
    {
        Console.Write(field.Name + ":");
        foreach (object value in values)
        {
            var fields = new Fields();
            try
            {
                field.SetValueDirect(__makeref(fields), value);
                object now = field.GetValue(fields);
                Console.Write($" {(now is Pointer ? (nint)Pointer.Unbox(now) : now ?? "null")}");
            }
            catch (ArgumentException refusal) { Console.Write(refusal is ArgumentNullException ? " !" : " -"); }
        }
        Console.WriteLine();
    }
}

enum Small : byte { One = 1 }

unsafe struct Fields
{
    public bool Bool;
    public char Char;
    public sbyte SByte;
    public byte Byte;
    public short Short;
    public ushort UShort;
    public int Int;
    public uint UInt;
    public long Long;
    public ulong ULong;
    public float Float;
    public double Double;
    public nint Native;
    public nuint UNative;
    public DayOfWeek Day;
    public Small Small;
    public decimal Decimal;
    public int? Optional;
    public object Object;
    public string String;
    public int* Pointer;
    public void* Void;
    public static long Static;
}
