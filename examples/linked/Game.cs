using System;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

public static class Game
{
    [StructLayout(LayoutKind.Sequential)]
    struct Point
    {
        public float X, Y;
    }

    delegate void Visitor(Point enemy);

    // The linker finds this in the host, so nothing is registered or looked up.
    [DllImport("__Internal")]
    static extern void engine_visit_enemies(Point player, Visitor visit);

    static int score;

#if UPDATE
    static int Bounty(Point enemy) => 100 + (int)enemy.X;
#else
    static int Bounty(Point enemy) => 10;
#endif

    static async Task<string> LoadLevel()
    {
        await Task.Delay(1);
        return await Task.Run(() => "the cellar");
    }

    public static void Play()
    {
        string level = LoadLevel().Result;
        engine_visit_enemies(new Point { X = 1, Y = 2 }, enemy => score += Bounty(enemy));
        GC.Collect();
        Console.WriteLine($"game: {score} points in {level}");
    }
}
