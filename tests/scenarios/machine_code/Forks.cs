// After a fork each process compiles other methods, and must go on running its own.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Forks
{
    [DllImport("libc")] static extern int fork();
    [DllImport("libc")] static extern int pipe(out long ends);
    [DllImport("libc")] static extern nint read(int file, out byte value, nint count);
    [DllImport("libc")] static extern nint write(int file, in byte value, nint count);
    [DllImport("libc")] static extern int waitpid(int process, out int status, int options);
    [DllImport("libc")] static extern void _exit(int status);

    [MethodImpl(MethodImplOptions.NoInlining)] static int OfParent(int value) => value + 1;
    [MethodImpl(MethodImplOptions.NoInlining)] static int OfChild(int value) => value * 7;

    static void Main()
    {
        pipe(out long ends);
        int child = fork();
        if (child == 0)
        {
            read((int)ends, out byte value, 1);
            _exit(OfChild(value));
        }
        write((int)(ends >> 32), (byte)OfParent(2), 1);
        waitpid(child, out int status, 0);
        Console.WriteLine($"{status >> 8} {OfParent(4)}");
    }
}
