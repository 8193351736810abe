// stackalloc in frames that move to other code in mid-loop, and in methods that are inlined.
using System;
using System.Runtime.CompilerServices;

static unsafe class Program
{
    const int Rounds = 30000;

    // Where the next block would go. It creeps if a frame fails to free its own.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Top(int size) { byte* block = stackalloc byte[size]; return (nint)block; }

    static int Overwrite(int size) { Span<byte> block = stackalloc byte[size]; block.Fill(0xEE); return block[^1]; }

    static long ThreeLoops(int count)
    {
        long local = 0;
        ref long sum = ref local;
        Span<int> first = stackalloc int[count];
        for (int i = 0; i < Rounds; i++) first[i % count] += i + Overwrite(count);
        Span<int> second = stackalloc int[8];
        for (int i = 0; i < Rounds; i++) { second[i & 7] ^= first[i % count] + Overwrite(count); sum++; }
        for (int i = 0; i < Rounds; i++) { local += second[i & 7] - first[i % count]; if (i == Rounds - 9) GC.Collect(); }
        return sum;
    }

    static void NeverReturns()
    {
        int* counts = stackalloc int[100];
        for (int i = Rounds; ; i--) { counts[i % 100] += Rounds / i; if (i == 9) GC.Collect(); }
    }

    static int Chain(int length)
    {
        nint* last = null;
        for (int i = 0; i < length; i++) { nint* link = stackalloc nint[2]; link[0] = (nint)last; link[1] = i; last = link; }
        int sum = 0;
        for (; last != null; last = (nint*)last[0]) sum += (int)last[1];
        return sum;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int ShortChain(int length)
    {
        int* previous = null, current = null;
        do { previous = current; int* block = stackalloc int[1]; *block = length; current = block; } while (--length > 0);
        return *previous * 10 + *current;
    }

    static int StartsEmpty(int n) { Span<int> counts = stackalloc int[4]; counts[n & 3] += n; return counts[0] + 2 * counts[3]; }
    static int Nested(int n) { int* kept = stackalloc int[2]; kept[1] = n; return (n > 0 ? Nested(n - 1) : 0) * 3 + kept[1] + kept[0]; }
    static int Divides(int n) { Span<int> pair = stackalloc int[] { 100, n }; return pair[0] / pair[1]; }
    static int Misalignment() { byte* block = stackalloc byte[40]; return (int)block & 15; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Cleared(int size) { Span<byte> block = stackalloc byte[size]; return block.IndexOfAnyExcept((byte)0); }
    [MethodImpl(MethodImplOptions.NoInlining), SkipLocalsInit]
    static int Uncleared(int size) { Span<byte> block = stackalloc byte[size]; block[(size / 2)..].Fill(7); return block[^1]; }

    static long Inlined()
    {
        long sum = 0;
        for (int i = 0; i < Rounds; i++) sum += StartsEmpty(i) + Nested(i & 3) + ShortChain(2 + (i & 1)) + Misalignment();
        return sum;
    }

    static long InlinedInTry()
    {
        long sum = 0;
        for (int i = 0; i < Rounds; i++)
        {
            try { sum += Divides(i % 5000); }
            catch (DivideByZeroException) { sum *= 3; }
        }
        return sum;
    }

    static void Main()
    {
        Top(16); // A first call may run deeper in the stack than later ones.
        for (int round = 0; round < 2; round++)
        {
            nint before = Top(16);
            Console.WriteLine($"{ThreeLoops(13)} {Chain(5000)} {Inlined()} {InlinedInTry()}");
            Console.WriteLine($"{Overwrite(900)} {Cleared(800)} {Uncleared(800)} {Cleared(800)}");
            try { NeverReturns(); }
            catch (DivideByZeroException) { Console.WriteLine("thrown"); }
            // Frames differ a little in size from tier to tier.
            Console.WriteLine(Math.Abs(Top(16) - before) < 256);
        }
    }
}
