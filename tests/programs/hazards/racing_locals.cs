// A local whose address another thread has is shared memory too: each use of it sees one value.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

struct Slot { public int Index, Other; }

static unsafe class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int Tame = 2, Wild = -1 << 28, Rounds = 1_000_000;

    static readonly int[] table = [0, 3, 6, 9];
    static volatile bool isDone;
    static int a, b, c, d, e;

    [MethodImpl(Apart)]
    static Thread Race(int* place, int wild)
    {
        isDone = false;
        Thread writer = new(() => { while (!isDone) { Volatile.Write(ref *place, wild); Volatile.Write(ref *place, Tame); } });
        writer.Start();
        return writer;
    }

    [MethodImpl(Apart)] static void Stop(Thread writer) { isDone = true; writer.Join(); }
    [MethodImpl(Apart)] static void Pause() => Thread.MemoryBarrier();

    static int Switch()
    {
        int state = Tame;
        Thread writer = Race(&state, Wild);
        for (int i = 0; i < Rounds; i++, Pause())
            switch (state) { case 0: a++; break; case 1: b += 2; break; case 2: c += 3; break; case 3: d += 4; break; case 4: e += 5; break; }
        Stop(writer);
        return a + b + d + e;
    }

    static int Field()
    {
        Slot slot = new() { Index = Tame };
        Thread writer = Race(&slot.Index, Wild);
        for (int i = 0; i < Rounds; i++, Pause())
            switch (slot.Index) { case 0: a++; break; case 1: b += 2; break; case 2: c += 3; break; case 3: d += 4; break; case 4: e += 5; break; }
        Stop(writer);
        return a + b + d + e;
    }

    static int Copy()
    {
        int index = Tame, wrong = 0;
        Thread writer = Race(&index, Wild);
        for (int i = 0; i < Rounds; i++, Pause())
        {
            int copy = index;
            if ((uint)copy < table.Length && table[copy] != 6) wrong++;
        }
        Stop(writer);
        return wrong;
    }

    static int Span()
    {
        int index = Tame, wrong = 0;
        Span<int> items = table;
        Thread writer = Race(&index, Wild);
        for (int i = 0, thrown = 0; i < Rounds && thrown < 500; i++, Pause())
            try { wrong += items[index] == 6 ? 0 : 1; } catch (IndexOutOfRangeException) { thrown++; }
        Stop(writer);
        return wrong;
    }

    static void Main()
    {
        foreach (var test in new[] { Switch, Field, Copy, Span })
            Console.WriteLine($"{test.Method.Name}: {test()} wrong");
    }
}
