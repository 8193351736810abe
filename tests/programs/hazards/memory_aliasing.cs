// Two names for one piece of memory, where an optimizer might take them for two pieces.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

interface ICounter { int Value { get; set; } void Reset(); }
struct Counter(int value, string label) : ICounter
{
    public string Label = label;
    public int Value { get; set; } = value;
    public void Reset() => this = default;
}

[StructLayout(LayoutKind.Explicit)]
struct Union
{
    [FieldOffset(0)] public long Whole;
    [FieldOffset(0)] public double Real;
    [FieldOffset(0)] public int Low;
    [FieldOffset(4)] public float High;
    [FieldOffset(1)] public short Odd;
    [FieldOffset(7)] public sbyte Top;
}

[StructLayout(LayoutKind.Explicit)]
class Shared { [FieldOffset(0)] public int Number; [FieldOffset(0)] public float Real; [FieldOffset(2)] public byte Third; }
[StructLayout(LayoutKind.Sequential, Pack = 1)]
struct Packed { public byte Tag; public long Body; public short Tail; }
[StructLayout(LayoutKind.Sequential, Size = 16)]
struct Roomy { public int First; }
[InlineArray(4)] struct Four<T> { T element; }
unsafe struct Buffered { public fixed short Items[5]; public byte Last; }
struct Pair { public int A, B; public Pair Swapped() => new() { A = B, B = A }; public void From(in Pair other) { A = other.B; B = other.A; } }
struct Colour { public byte R, G, B, A; }
unsafe struct Link { public Link* Next; public int Value; public bool IsNull => Unsafe.IsNullRef(ref this); }
class Left { public int Number; public object Thing; }
class Right { public uint Number; public string Thing; }
class Tagged { public object Payload; public int Kind; }
[StructLayout(LayoutKind.Explicit)]
class Either { [FieldOffset(0)] public Left Fields; [FieldOffset(0)] public int[] Items; [FieldOffset(8)] public int Kind; }
struct OneObject { public Left Held; }
struct OneArray { public int[] Held; }
[StructLayout(LayoutKind.Explicit)]
struct Variant { [FieldOffset(0)] public OneObject Fields; [FieldOffset(0)] public OneArray Items; [FieldOffset(8)] public int Kind; }
[StructLayout(LayoutKind.Sequential)] class ArrayView { public nint Length; public byte Data; }
[StructLayout(LayoutKind.Sequential)] class RawArrayView { public nint Length; public byte Data; }
class HoldsObject { public Left Held = new(); }
class HoldsArray { public int[] Held = [0, 0]; }

static unsafe class Program
{
    static Pair pair;
    static int first, second;
    [ThreadStatic] static int mine;

    static string ZeroIntoBox(int n) { ICounter box = new Counter(n, "a"); box.Value = 0; return $"{box.Value}"; }
    static string ClearBox(int n) { object box = new Counter(n, "a"); Unsafe.Unbox<Counter>(box) = default; return ((Counter)box).Label + ((Counter)box).Value; }
    static string ResetBox(int n) { ICounter box = new Counter(n, "a"); box.Reset(); return ((Counter)box).Label + box.Value; }
    static int ZeroIntoNumber(int n) { object box = n; Unsafe.Unbox<int>(box) = 0; return (int)box; }
    static string Overlaid(int n) { Union u = default; u.Real = n; u.Odd = -2; Union v = u; v.High += 1; v.Top ^= -128; return $"{u.Whole:x} {v.Whole:x} {v.Low} {v.Top}"; }
    static string OverlaidClass(int n) { var s = new Shared { Real = n }; s.Third++; return $"{s.Number:x} {s.Real}"; }
    static string Unaligned(int n) { var items = new Packed[2]; items[1] = new() { Tag = 1, Body = -n, Tail = 3 }; items[0] = items[1]; items[0].Tail = -1; return Convert.ToHexString(MemoryMarshal.AsBytes(items.AsSpan())); }
    static int BeyondFields(int n) { Roomy a = default; ((int*)&a)[3] = n; Roomy b = a; b.First = 1; return ((int*)&b)[3] + b.First; }
    static int Inline(int n) { Four<int> a = default; a[n & 3] = n; a[2] += 5; Four<int> b = a; a[2] = 0; int sum = 0; foreach (int x in b) sum = sum * 10 + x; return sum + a[3]; }
    static int Fixed(int n) { Buffered a = default; a.Items[4] = (short)n; a.Last = 2; Buffered b = a; return b.Items[4] * b.Last; }
    static int NextField(int n) { Pair p = new() { A = 1, B = 2 }; Unsafe.Add(ref p.A, n & 1) = 7; Unsafe.Add(ref p.B, -1)++; return p.A * 10 + p.B; }
    static int StaticNextField(int n) { pair = new() { A = 1, B = 2 }; Unsafe.Add(ref pair.A, 1) = n; return pair.B + (int)(Unsafe.As<Pair, long>(ref pair) >> 32); }
    static int OwnResult(int n) { Pair p = new() { A = n, B = 2 }; p = p.Swapped(); p.From(p); return p.A * 100 + p.B; }
    static uint Punned(int n) { var left = new Left(); var right = Unsafe.As<Right>(left); left.Number = 1; right.Number = (uint)n; right.Thing = "abc"; return (uint)left.Number + (uint)((string)left.Thing).Length; }
    static int AsUnsigned(int n) { int[] a = [1, 2]; var b = (uint[])(object)a; a[1] = 3; b[n & 1] = 9; return a[1]; }
    static int AsBytes(int n) { int[] a = [0, 0]; a[1] = n; MemoryMarshal.AsBytes(a.AsSpan())[5] = 1; MemoryMarshal.GetArrayDataReference(a) = a[1]; return a[0]; }
    static int ListAsSpan(int n) { List<int> list = [1, 2]; int before = list[1]; CollectionsMarshal.AsSpan(list)[1] = n; return before + list[1]; }
    static int Grid(int n) { var g = new int[2, 2]; g[1, 0] = 1; fixed (int* p = g) p[2] = n; return g[1, 0]; }
    static char Text(int n) { string s = new('a', 3); char before = s[1]; fixed (char* p = s) p[1] = (char)(before + n); return s[1]; }
    static int Channels(int n) { uint bits = 0x01020304; Unsafe.As<uint, Colour>(ref bits).G = (byte)n; Colour c = Unsafe.BitCast<uint, Colour>(bits); c.A = 0xFF; return Unsafe.BitCast<Colour, int>(c); }
    static int Narrow(int n) { byte b = 1; *(sbyte*)&b = (sbyte)-n; short s = -1; *(byte*)&s = b; return b * 65536 + s; }
    static int OddBool(int n) { bool b = false; *(byte*)&b = (byte)n; return (b ? 10 : 20) + *(byte*)&b; }
    static int Chosen(int n) { int a = 1, b = 2; ref int r = ref (n & 1) == 0 ? ref a : ref b; r = 5; r = ref first; r = a; second = b; return a + b * 10 + first * 100; }
    static int Walk(int n) { Link c = new() { Value = n }, b = new() { Next = &c, Value = 2 }, at = new() { Next = &b, Value = 1 }; int sum = 0; for (; at.Next != null; at = *at.Next) sum += at.Value; return sum + at.Value * 10; }
    static int PerThread(int n) { ref int r = ref mine; mine = 1; r += n; return mine; }
    static int Atomic(int n) { int x = 1, y = x; System.Threading.Interlocked.Add(ref x, n); return y + x + System.Threading.Interlocked.Exchange(ref x, x + 1) + x; }
    static int Blocks(int n) { Pair p = new() { A = n, B = 2 }, q = default; Unsafe.CopyBlock(&q, &p, 4); Unsafe.InitBlock(&p.B, 1, 2); return q.A + q.B + p.B; }
    static int Typed(int n) { int x = 1; TypedReference r = __makeref(x); __refvalue(r, int) += n; return x; }
    static int SignallingNaN(int n) { Union u = default; u.Whole = 0x7F800001L << 32; float[] kept = [u.High]; u.High = kept[0]; return (int)(u.Whole >> 32) + n; }
    static bool NullThis(int n) => ((Link*)(n < 0 ? &n : null))->IsNull;
    static bool EmptyBlock(int n) { int* block = stackalloc int[n & 1]; return block == null; }
    static long OffsetOf(int n) => (long)&((Link*)null)->Value + n;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int SameOffset(object holder, int n)
    {
        if (holder is HoldsObject)
        {
            int sum = ((HoldsObject)holder).Held.Number;
            for (int i = 0; i < n; i++) { if (i == 63 && n > 5 && sum > 3 && sum < 99 && n < 70) Console.WriteLine(); sum += ((HoldsObject)holder).Held.Number; }
            return sum;
        }
        int[] items = ((HoldsArray)holder).Held;
        ref int head = ref MemoryMarshal.GetArrayDataReference(items);
        items[0] = 1;
        head = n;
        return items[0];
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int WriteTwice(int[] items, int n) { items[0] = 1; MemoryMarshal.GetArrayDataReference(items) = n; return items[0]; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ByTag(Tagged tagged, int n)
    {
        int sum = tagged.Kind;
        for (int i = 0; i < n; i++)
        {
            if (tagged.Kind != 0) { Left left = Unsafe.As<Left>(tagged.Payload); sum += left.Number * left.Number; }
            if (tagged.Kind == 0) sum += WriteTwice(Unsafe.As<int[]>(tagged.Payload), i);
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int BeforeTag(Either either, int n)
    {
        Left left = either.Fields;
        return either.Kind != 0 ? left.Number * left.Number : WriteTwice(either.Items, n);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int InVariant(Variant variant, int n)
    {
        int sum = 0;
        for (int i = 0; i < n; i++)
        {
            if (variant.Kind != 0) sum += variant.Fields.Held.Number;
            if (variant.Kind == 0) sum += WriteTwice(variant.Items.Held, i);
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ThroughView(byte[] items, int n) { items[0] = 1; Unsafe.As<ArrayView>(items).Data = (byte)n; return items[0]; }
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ThroughRawView(byte[] items, RawArrayView view, int n) { items[0] = 1; view.Data = (byte)n; return items[0]; }
    static int Viewed(int n) { var items = new byte[4]; return ThroughView(items, n) * 10 + ThroughRawView(items, Unsafe.As<RawArrayView>(items), n); }

    static void Check<T>(Func<int, T> test, [CallerArgumentExpression(nameof(test))] string name = null)
    {
        try { Console.WriteLine($"{name}: {test(3)}, {test(4)}, {test(7)}"); }
        catch (Exception error) { Console.WriteLine($"{name}: {error.GetType().Name}"); }
    }

    static void Main()
    {
        Check(ZeroIntoBox); Check(ClearBox); Check(ResetBox); Check(ZeroIntoNumber);
        Check(Overlaid); Check(OverlaidClass); Check(Unaligned); Check(BeyondFields); Check(Inline); Check(Fixed);
        Check(NextField); Check(StaticNextField); Check(OwnResult); Check(Punned); Check(AsUnsigned); Check(AsBytes);
        Check(ListAsSpan); Check(Grid); Check(Text); Check(Channels); Check(Narrow); Check(OddBool); Check(Chosen);
        Check(Walk); Check(PerThread); Check(Atomic); Check(Blocks); Check(Typed); Check(SignallingNaN);
        Check(NullThis); Check(EmptyBlock); Check(OffsetOf); Check(Viewed);
        Check(n => SameOffset(new HoldsObject(), n) + SameOffset(new HoldsArray(), n), nameof(SameOffset));
        Check(n => ByTag(new Tagged { Payload = new int[2] }, n), nameof(ByTag));
        Check(n => BeforeTag(new Either { Items = new int[2] }, n), nameof(BeforeTag));
        Check(n => InVariant(new Variant { Items = new() { Held = new int[2] } }, n), nameof(InVariant));
    }
}
