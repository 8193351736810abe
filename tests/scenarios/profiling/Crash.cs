using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Crash
{
    static long address = 1L << 46;

    [DllImport("libc", EntryPoint = "strlen")]
    static extern int Length(long text);

    [DllImport("libc", EntryPoint = "abort")]
    static extern void Abort();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Read(long place) => *(int*)place + 1; // READ

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int Choose(string how)
    {
        if (how == "abort") Abort(); // ABORT
        if (how == "pointer") return Read(address) + 1; // POINTER
        return Length(address) + 1; // CALL
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Play(string how) => Console.WriteLine(Choose(how)); // PLAY

    static void Main(string[] args)
    {
        if (args[0] == "thread") new Thread(() => Play("call")).Start();
        else Play(args[0]); // MAIN
    }
}
