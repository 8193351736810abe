// The edit lies just after a constant that hash functions use as a seed, where a weak one goes blind.
using System;
using System.Runtime.CompilerServices;

static class HashSeed
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Mix(ulong x)
    {
        x = (x + 100) * 101 + 2;
        return (x ^ 0x243F6A8885A308D3) +
#if V2
            20;
#else
            10;
#endif
    }

    static void Main() => Console.WriteLine(Mix(1) % 1000);
}
