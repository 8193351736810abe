// A pointer that is moved outside its local, for indexing from another base, still reaches that local.
using System;
using System.Runtime.CompilerServices;

static unsafe class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    struct Prices { public int First, Second; }

    [MethodImpl(Apart)] static int Lookup(int* table, int code) => table[code];
    [MethodImpl(Apart)] static int Lookup(ref int table, int code) => Unsafe.Add(ref table, code);
    [MethodImpl(Apart)] static int Below(int code) { Prices p = new() { First = 3, Second = 4 }; return Lookup((int*)&p - 100, 100 + code); }
    [MethodImpl(Apart)] static int Above(int code) { Prices p = new() { First = 5, Second = 6 }; return Lookup((int*)&p + 5000, code - 5000); }
    [MethodImpl(Apart)] static int ByReference(int code) { Prices p = new() { First = 7, Second = 8 }; return Lookup(ref Unsafe.Subtract(ref p.First, 1), 1 + code); }
    [MethodImpl(Apart)] static int AndBack(int code) { Prices p = new() { First = code, Second = 9 }; int* q = (int*)&p - 100; q[101] += q[100]; return p.Second; }
    [MethodImpl(Apart)] static int InPlace(int code) { Prices p = new() { First = 1, Second = 2 }; ((int*)&p - 7)[7 + code] = 50; return p.First + 2 * p.Second; }
    [MethodImpl(Apart)] static int InBlock(int code) { int* block = stackalloc int[2] { 10, 11 }; return Lookup(block - 64, 64 + code); }

    [MethodImpl(Apart)]
    static int InFilter(int code)
    {
        Prices p = new() { First = 12, Second = 13 };
        try { throw new InvalidOperationException(); }
        catch when (Lookup((int*)&p - 100, 100 + code) == 13) { return 1; }
        catch { return 0; }
    }

    static void Main()
    {
        long total = 0;
        for (int i = 0; i < 20_000; i++)
            total = total * 3 + Below(i & 1) + Above(i & 1) + ByReference(i & 1) + AndBack(i) + InPlace(i & 1) + InBlock(i & 1);
        Console.WriteLine($"{total} {InFilter(0)} {InFilter(1)}");
    }
}
