// An object survives collections while all that needs it is a `ref` just past its end, a `fixed` statement that
// never ends normally, or a `ref` that was made from a pointer.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[InlineArray(4)] struct Row { long first; }
unsafe struct Fixed { public fixed long Items[4]; }
struct Nested { public long Before, AlsoBefore; public Row Row; }
class WithRow { public Row Row; }
sealed class Derived : WithRow;
sealed class WithFixed { public Fixed Fixed; }
sealed class WithNested { public Nested Nested; }
sealed class Addresses { public nint First; }

static unsafe class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int Far = 1 << 28, Count = 4;

    static readonly WeakReference watched = new(null);
    static readonly Addresses addresses = new();
    static long[] pinned;
    static int collections, lost;

    static T Watch<T>(T item) where T : class { watched.Target = item; return item; }
    [MethodImpl(Apart)] static long[] Numbers() => Watch(new long[Count]);

    [MethodImpl(Apart)]
    static int Scrub(int depth)
    {
        Span<long> block = stackalloc long[64];
        return depth == 0 ? 0 : Scrub(depth - 1) + (int)block[depth];
    }

    [MethodImpl(Apart)] static void Check() { collections++; lost += watched.IsAlive ? 0 : 1; }
    [MethodImpl(Apart)] static void Collect() { Scrub(8); GC.Collect(); Check(); }
    [MethodImpl(Apart)] static long Read(ref long place) => place;

    // ---- Past the end ----

    [MethodImpl(Apart)]
    static ref long End(int kind)
    {
        ref long first = ref kind == 0 ? ref Watch(new WithRow()).Row[0]
            : ref kind == 1 ? ref Watch(new Derived()).Row[0]
            : ref kind == 2 ? ref Watch(new WithFixed()).Fixed.Items[0]
            : ref kind == 3 ? ref Watch(new WithNested()).Nested.Row[0]
            : ref kind == 4 ? ref Unsafe.Unbox<Row>(Watch<object>(new Row()))[0]
            : ref Unsafe.Unbox<Fixed>(Watch<object>(new Fixed())).Items[0];
        return ref Unsafe.Add(ref first, Count);
    }

    [MethodImpl(Apart)] static ref long EndFromDeep(int kind) { Span<long> gap = stackalloc long[64]; return ref End(kind + (int)gap[kind]); }

    static void PastTheEnd()
    {
        for (int kind = 0; kind < 6; kind++)
        {
            ref long end = ref EndFromDeep(kind);
            Collect();
            Read(ref Unsafe.Subtract(ref end, 1));
        }
    }

    // ---- Pinned, and known only to native code ----

    [MethodImpl(Apart)] static void Register(long* address) => addresses.First = (nint)address;
    [MethodImpl(Apart)] static void Serve() { Collect(); if (collections == Count) Fail(); }
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static void ServeForEver() { while (true) Serve(); }
    static void Fail() => throw new OperationCanceledException();

    static void FixedThenThrow() { fixed (long* items = Numbers()) { Register(items); Collect(); throw new OperationCanceledException(); } }
    static void FixedThenHelper() { fixed (long* items = Numbers()) { Register(items); Collect(); Fail(); } }
    static void FixedForEver() { fixed (long* items = Numbers()) { Register(items); while (true) Serve(); } }
    static void FixedAroundLoop() { fixed (long* items = &Numbers()[1]) { Register(items); ServeForEver(); } }

    static long[] handed;

    [MethodImpl(Apart)] static void Hand() => handed = Numbers();
    [MethodImpl(Apart)] static void FaultInLeaf(int[] none) { fixed (long* items = &handed[0]) { handed = null; addresses.First = (nint)items; none[0] = 1; } }
    [MethodImpl(Apart)] static bool Filter() { Collect(); return true; }
    static void FixedUnderFilter() { Hand(); Scrub(8); try { FaultInLeaf(null); } catch (NullReferenceException) when (Filter()) { } }

    // ---- From a pointer ----

    [MethodImpl(Apart)]
    static long* Pin()
    {
        pinned = Watch(GC.AllocateArray<long>(Count, pinned: true));
        Register((long*)Marshal.UnsafeAddrOfPinnedArrayElement(pinned, 0));
        return (long*)addresses.First;
    }

    [MethodImpl(Apart)] static long Returned(nint[] keys, nint first) { ref long table = ref *Pin(); pinned = null; long sum = 0; foreach (nint key in keys) { Collect(); sum += Unsafe.Add(ref table, key - first); } return sum; }
    [MethodImpl(Apart)] static long Bytes(nint[] keys, nint first) { ref byte table = ref *(byte*)Pin(); pinned = null; long sum = 0; foreach (nint key in keys) { Collect(); sum += Unsafe.Add(ref table, key - first); } return sum; }
    [MethodImpl(Apart)] static long Loaded(nint[] keys, nint first) { Pin(); ref byte table = ref *(byte*)addresses.First; pinned = null; long sum = 0; foreach (nint key in keys) { Collect(); sum += Read(ref Unsafe.As<byte, long>(ref Unsafe.Add(ref table, key - first))); } return sum; }

    static void FromPointer()
    {
        nint[] keys = [Far, Far + 8];
        Returned([Far, Far + 1], Far);
        Bytes(keys, Far);
        Loaded(keys, Far);
    }

    static void Main()
    {
        foreach (var test in new[] { PastTheEnd, FixedThenThrow, FixedThenHelper, FixedForEver, FixedAroundLoop, FixedUnderFilter, FromPointer })
        {
            collections = lost = 0;
            try { test(); } catch (OperationCanceledException) { }
            Console.WriteLine($"{test.Method.Name}: {lost} lost in {collections}");
        }
    }
}
