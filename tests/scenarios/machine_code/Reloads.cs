// Loads itself 2,000 times, runs a method of each copy, and unloads it.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

public static class Reloads
{
    public static int Play(int round)
    {
        try { return round / (round - round); }
        catch (DivideByZeroException) when (round >= 0) { return 1; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int LoadAndPlay(byte[] image, int round)
    {
        var context = new AssemblyLoadContext("copy", isCollectible: true);
        Type copy = context.LoadFromStream(new MemoryStream(image)).GetType(nameof(Reloads));
        int result = (int)copy.GetMethod(nameof(Play)).Invoke(null, [round]);
        context.Unload();
        return result;
    }

    static void Main()
    {
        byte[] image = File.ReadAllBytes(typeof(Reloads).Assembly.Location);
        int total = 0;
        for (int round = 0; round < 2000; round++)
        {
            total += LoadAndPlay(image, round);
            for (int i = 0; round % 50 == 49 && i < 4; i++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }
        Console.WriteLine(total);
    }
}
