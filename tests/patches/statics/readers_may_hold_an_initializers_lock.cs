// A thread that needs a table while it holds the lock that the table's initializer takes does not hang the patch.
using System;
using System.Threading;

_ = Shop.Prices;
var reader = new Thread(() =>
{
    lock (Shop.Gate)
    {
        Shop.Locked.Set();
        while (Shop.Build() == 10) Thread.Sleep(1);
        Shop.Read();
    }
});
reader.Start();
Shop.Locked.Wait();
Test.Patch(args[0]);
reader.Join();
Test.Expect("25", () => Shop.Read());

static class Shop
{
    public static readonly object Gate = new();
    public static readonly ManualResetEventSlim Locked = new();
    public static readonly int[] Prices = Load();

#if V2
    public static int Build() => 25;
    public static int Read() => Math.Abs(Prices[0]);

    static int[] Load()
    {
        lock (Gate) return [25];
    }
#else
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static int Build() => 10;
    public static int Read() => Prices[0];

    static int[] Load() => [10];
#endif
}
