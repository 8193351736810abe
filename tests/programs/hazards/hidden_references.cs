// An object that only a `ref`, a span or an index loop still needs survives collections, however a compiler would
// like to rewrite the arithmetic of its address.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

[InlineArray(8)] struct Row { long first; }
sealed class Holder { public Row Row; }

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int Far = 1 << 28, Count = 4;

    static readonly WeakReference[] watched = [new(null), new(null)];
    static int made, lost;
    static object current;

    [MethodImpl(Apart)]
    static void Make(bool isArray)
    {
        current = isArray ? new long[8] : new Holder();
        Span<long> items = isArray ? (long[])current : ((Holder)current).Row;
        for (int i = 0; i < items.Length; i++) items[i] = i + 1;
        watched[made++].Target = current;
    }

    static long[] Numbers() { Make(true); return Unsafe.As<long[]>(Take()); }
    static ref long First() => ref MemoryMarshal.GetArrayDataReference(Numbers());
    static object Take() { object taken = current; current = null; return taken; }

    [MethodImpl(Apart)]
    static int Scrub(int depth)
    {
        Span<long> block = stackalloc long[64];
        return depth == 0 ? 0 : Scrub(depth - 1) + (int)block[depth];
    }

    [MethodImpl(Apart)]
    static void Collect()
    {
        Scrub(8);
        GC.Collect();
        for (int i = 0; i < made; i++) lost += watched[i].IsAlive ? 0 : 1;
    }

    [MethodImpl(Apart)] static long Read(ref long place) => place;
    [MethodImpl(Apart)] static long Head(Span<long> items) => items[0];

    [MethodImpl(Apart)] static long Lookup(nint[] keys, nint first) { ref long table = ref First(); long sum = 0; foreach (nint key in keys) { Collect(); sum += Unsafe.Add(ref table, key - first); } return sum; }
    [MethodImpl(Apart)] static long Bytes(nint[] keys, nint first) { ref byte table = ref Unsafe.As<long, byte>(ref First()); long sum = 0; foreach (nint key in keys) { Collect(); sum += Unsafe.Add(ref table, key - first); } return sum; }
    [MethodImpl(Apart)] static long Passed(nint[] keys, nint first) { ref long table = ref First(); long sum = 0; foreach (nint key in keys) { Collect(); sum += Read(ref Unsafe.AddByteOffset(ref table, 8 * key - 8 * first)); } return sum; }
    [MethodImpl(Apart)] static long InSpan(nint[] keys, nint first) { ref byte table = ref Unsafe.As<long, byte>(ref First()); long sum = 0; foreach (nint key in keys) { Collect(); sum += Head(MemoryMarshal.CreateSpan(ref Unsafe.As<byte, long>(ref Unsafe.Add(ref table, key - first)), 1)); } return sum; }
    [MethodImpl(Apart)] static long Atomic(nint[] keys, nint first) { ref long table = ref First(); long sum = 0; foreach (nint key in keys) { Collect(); sum += Interlocked.Increment(ref Unsafe.Add(ref table, key - first)); } return sum; }
    [MethodImpl(Apart)] static long Constant(nint[] keys, nint first) { ref long table = ref First(); long sum = 0; foreach (nint key in keys) { Collect(); sum += Unsafe.Add(ref table, key - Far); } return sum; }
    [MethodImpl(Apart)] static long InObject(nint[] keys, nint first) { Make(false); ref long table = ref Unsafe.As<Holder>(Take()).Row[0]; long sum = 0; foreach (nint key in keys) { Collect(); sum += Unsafe.Add(ref table, key - first); } return sum; }
    [MethodImpl(Apart)] static long Counted(nint[] keys, nint first) { ref long table = ref First(); long sum = 0; for (nint key = first; key < first + keys.Length; key++) { Collect(); sum += Unsafe.Add(ref table, key - first); } return sum; }
    [MethodImpl(Apart)] static long Biased(nint[] keys, nint first) { Span<long> items = Numbers(); long sum = 0; for (int i = Far; i < Far + keys.Length; i++) { Collect(); sum += items[i - Far]; } return sum; }
    [MethodImpl(Apart)] static long Together(nint[] keys, nint first) { long[] left = Numbers(), right = Numbers(); long sum = 0; for (int i = 0; i < keys.Length; i++) { Collect(); sum += left[i] * right[i]; } return sum; }

    [MethodImpl(Apart)]
    static long Walking(nint[] keys, nint first)
    {
        ref long left = ref First(), right = ref First();
        long sum = 0;
        for (int i = 0; i < keys.Length; i++, left = ref Unsafe.Add(ref left, 1), right = ref Unsafe.Add(ref right, 1))
        {
            Collect();
            sum += left * right;
        }
        return sum;
    }

    [MethodImpl(Apart)] static byte[] Filled(byte value) { byte[] bytes = new byte[1 << 16]; Array.Fill(bytes, value); return bytes; }
    [MethodImpl(Apart)] static void CopyFresh(byte[] target) => Filled(1).AsSpan().CopyTo(target);

    // The runtime's own C code has the only reference, while another thread collects and reuses memory.
    static int WrongCopies()
    {
        Thread collector = new(() => { for (int i = 0; i < 100; i++) { GC.Collect(); for (int j = 0; j < 8; j++) Filled(2); } });
        collector.Start();
        byte[] target = new byte[1 << 16];
        int wrong = 0;
        while (collector.IsAlive)
        {
            CopyFresh(target);
            wrong += target.AsSpan().ContainsAnyExcept((byte)1) ? 1 : 0;
        }
        return wrong;
    }

    static void Main()
    {
        nint[] keys = new nint[Count];
        for (int i = 0; i < keys.Length; i++) keys[i] = Far + i;
        foreach (var loop in new[] { Lookup, Bytes, Passed, InSpan, Atomic, Constant, InObject, Counted, Biased, Together, Walking })
        {
            made = lost = 0;
            Console.WriteLine($"{loop.Method.Name}: {loop(keys, Far)}, {lost} lost");
        }
        Console.WriteLine($"{WrongCopies()} wrong copies");
    }
}
