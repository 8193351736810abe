using System;
using System.Diagnostics;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Sampled
{
    [DllImport("libc", EntryPoint = "memset")]
    static extern void Fill(byte* start, int value, nuint size);

    [DllImport("libc", EntryPoint = "usleep")]
    static extern void Doze(int microseconds);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Inlined<T>(long seed)
    {
        for (int i = 0; i < 100_000; i++) seed = (seed * 31 + i) % 1_000_003;
        return seed;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Compute(long seed) => Inlined<int>(seed) + 1;

    static long Deep(int depth) => depth == 0 ? Compute(1) : Deep(depth - 1) + 1;

    static void Repeat(Action action)
    {
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < 300;) action();
    }

    static void Start(string name, ThreadStart work) => new Thread(work) { Name = name, IsBackground = true }.Start();

    static void Main(string[] args)
    {
        if (args is ["forever"])
        {
            Console.WriteLine("ready");
            while (true) Compute(1);
        }
        if (args is ["unload"])
        {
            Repeat(() =>
            {
                var method = new DynamicMethod("odd;\nname", typeof(long), [typeof(long)], typeof(Sampled));
                ILGenerator il = method.GetILGenerator();
                il.Emit(OpCodes.Ldarg_0);
                il.Emit(OpCodes.Call, new Func<long, long>(Compute).Method);
                il.Emit(OpCodes.Ret);
                for (int i = 0; i < 10; i++) method.CreateDelegate<Func<long, long>>()(1);
                GC.Collect();
            });
            Environment.Exit(3);
        }
        Start("Sleeper", () => Thread.Sleep(Timeout.Infinite));
        Start("Dozer", () => Doze(int.MaxValue));
        Start("Grüße; 1\n", () => { while (true) Compute(1); });
        byte* memory = (byte*)NativeMemory.Alloc(1 << 25);
        Repeat(() => Fill(memory, 1, 1 << 25));
        Repeat(() => Deep(2000));
    }
}
