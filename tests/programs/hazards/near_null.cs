// An access a little past null throws as one at null does, however the address was made, and only when it is used.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

[InlineArray(8)] struct Slots { int first; }
struct Pair { public long Left, Right; public long Sum() => Left + Right; }
struct Wide { public Pair A, B, C; public object Held; }
struct Converted { public bool Flag; public string Text; }
interface IMeter { long Next(); }
struct Meter : IMeter { public long Reading; public long Next() => Reading + 1; public long Constant() => 5; }

static unsafe class Program
{
    static long sink;

    [DllImport("libc")] static extern nint strlen(ref Converted text);

    [MethodImpl(MethodImplOptions.NoInlining)] static nint Hidden(nint address) => address;
    [MethodImpl(MethodImplOptions.NoInlining)] static long AfterComparing(long* p) => p != null ? *p : -1;
    [MethodImpl(MethodImplOptions.NoInlining)] static long AfterRangeTest(long* p) => (long)p > 0 ? *p : -1;
    [MethodImpl(MethodImplOptions.NoInlining)] static long AfterOr(nint p) => *(long*)(p | 8);
    [MethodImpl(MethodImplOptions.NoInlining)] static long AfterIsNullRef(ref long r) => Unsafe.IsNullRef(ref r) ? -1 : r;
    [MethodImpl(MethodImplOptions.NoInlining)] static long AfterJoin(long* p, bool other) { long own = 1; if (other) p = &own; else if (p == null) return -1; return *p; }
    [MethodImpl(MethodImplOptions.NoInlining)] static long Total(ReadOnlySpan<int> items) { long sum = 0; for (int i = 1; i < items.Length; i++) sum += items[i]; return sum; }
    [MethodImpl(MethodImplOptions.NoInlining)] static long Each(ReadOnlySpan<int> items) { long sum = 0; foreach (int item in items) sum += item; return sum; }
    [MethodImpl(MethodImplOptions.NoInlining)] static long Unused(Span<int> items, int i) => (long)Unsafe.AsPointer(ref items[i]);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Progress(Span<int> items, int index)
    {
        int stage = 1;
        try { stage = 2; ref int item = ref items[index]; stage = 3; item = 7; stage = 4; }
        catch (NullReferenceException) { return stage; }
        return -stage;
    }

    static void Try(string name, Func<long> read)
    {
        string outcome = "";
        for (int round = 0; round < 3; round++)
            try { outcome = read().ToString(); } catch (Exception e) { outcome = e.GetType().Name; }
        Console.WriteLine($"{name}: {outcome}");
    }

    static void Do(string name, Action write) => Try(name, () => { write(); return 0; });

    static void Main()
    {
        Try("inline array", () => CollectionsMarshal.GetValueRefOrNullRef(new Dictionary<int, Slots>(), 1)[3]);
        Try("inline array by index", () => Unsafe.NullRef<Slots>()[(int)Hidden(5)]);
        Try("empty fixed", () => { fixed (int* p = new int[0]) return p[1]; });
        Try("constant", () => *(int*)8);
        Try("marshal", () => Marshal.ReadInt32(IntPtr.Zero, 8));
        Try("far", () => *(byte*)Hidden(4000));
        Try("compared", () => AfterComparing((long*)8));
        Try("range", () => AfterRangeTest((long*)8));
        Try("or", () => AfterOr(0));
        Try("not a null ref", () => AfterIsNullRef(ref Unsafe.Add(ref Unsafe.NullRef<long>(), Hidden(2))));
        Try("join", () => AfterJoin((long*)8, false));
        Try("method", () => ((Pair*)Hidden(16))->Sum());
        Try("struct", () => { Wide copy = Unsafe.AsRef<Wide>((void*)Hidden(16)); return copy.C.Left + copy.GetHashCode() * 0; });
        Try("vector", () => (long)(*(Vector4*)Hidden(16)).Length());
        Try("volatile", () => Volatile.Read(ref *(long*)Hidden(16)));
        Try("increment", () => Interlocked.Increment(ref *(int*)Hidden(16)));
        Try("exchange", () => Interlocked.CompareExchange(ref *(long*)Hidden(16), 1, 0));
        Do("store", () => *(double*)Hidden(24) = 1);
        Do("clear", () => Unsafe.AsRef<Wide>((void*)Hidden(24)) = default);
        Do("copy block", () => { long own; Unsafe.CopyBlock(&own, (void*)Hidden(8), 8); sink = own; });
        Do("fill block", () => Unsafe.InitBlock((void*)Hidden(8), 0, (uint)Hidden(8)));

        Try("span", () => new Span<int>(null, 10)[(int)Hidden(1)]);
        Try("span at a constant", () => new Span<int>(null, 10)[2]);
        Try("span loop", () => Total(new Span<int>(null, 10)));
        Try("span foreach", () => Each(new Span<int>((void*)4, 10)));
        Try("span element's address", () => Unused(new Span<int>(null, 10), 3));
        Try("span progress", () => Progress(new Span<int>(null, 10), 2));
        Try("span out of range", () => new Span<int>(null, 10)[(int)Hidden(10)]);
        Try("empty slice", () => new Span<int>(null, 10).Slice(10).IndexOf(3));
        Try("slice search", () => new Span<int>(null, 10).Slice(2).IndexOf(3));
        Try("slice to array", () => new Span<byte>(null, 10).Slice(2).ToArray().Length);
        Try("slice decode", () => Encoding.UTF8.GetString(new Span<byte>(null, 10).Slice(2)).Length);
        Try("slice parse", () => int.Parse(new Span<char>(null, 10).Slice(2)));
        Try("slice parse real", () => (long)double.Parse(new Span<char>(null, 10).Slice(2)));
        Try("slice hex", () => Convert.ToHexString(new Span<byte>(null, 10).Slice(2)).Length);
        Try("slice compare", () => new ReadOnlySpan<char>(null, 10).Slice(2).CompareTo("abcdefgh", StringComparison.OrdinalIgnoreCase));
        Do("slice sort", () => new Span<int>(null, 10).Slice(2).Sort());
        Do("slice fill", () => new Span<int>(null, 10).Slice(2).Fill(1));
        Do("slice clear", () => new Span<int>(null, 10).Slice(2).Clear());
        Do("count of digits", () => ((uint)Hidden(12345)).TryFormat(new char[10], out *(int*)Hidden(8)));
        Do("typed reference", () => TypedReference.ToObject(__makeref(*(int*)Hidden(8))));
        Do("read marshalled", () => Marshal.PtrToStructure<Converted>(Hidden(8)));
        Do("write marshalled", () => Marshal.StructureToPtr(new Converted(), Hidden(8), false));
        Do("destroy marshalled", () => Marshal.DestroyStructure<Converted>(Hidden(8)));
        Do("marshalled argument", () => strlen(ref Unsafe.AsRef<Converted>((void*)Hidden(8))));

        Try("delegate over null", (Func<long>)Delegate.CreateDelegate(typeof(Func<long>), null, typeof(Meter).GetMethod("Next")));
        Try("delegate over null, no field", (Func<long>)Delegate.CreateDelegate(typeof(Func<long>), null, typeof(Meter).GetMethod("Constant")));
    }
}
