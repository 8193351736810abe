// The C# side of docs/embedding.md.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tour;

public record struct Point(float X, float Y);

public class Player(string name)
{
    public int Health = 100;

    public string Greet(string other) => $"{name} greets {other}";

    public void Hurt(int damage)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(damage);
        Health -= damage;
    }

    public override string ToString() => name;
}

public static class Rules
{
    public static int Add(int first, int second) => first + second;

    public static Point Middle(Point from, Point to) => new((from.X + to.X) / 2, (from.Y + to.Y) / 2);

    public static float Sum(float[] values) => values.Sum();

    public static bool TryFindBest(ReadOnlySpan<int> scores, out string name)
    {
        name = scores is [var first, var second] && first < second ? "Ada" : "Bo";
        return !scores.IsEmpty;
    }

    public static Func<T, T> Clamper<T>(T most) where T : IComparable<T> => value => value.CompareTo(most) > 0 ? most : value;

    [UnmanagedCallersOnly]
    static int AtLeastZero(int value) => Math.Max(value, 0);

    [DllImport("__Internal")]
    static extern int roll_dice(string reason, int sides);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern void Announce(Player player);

    public static void TakeTurn(Player player)
    {
        player.Hurt(roll_dice("damage", 6));
        Announce(player);
    }
}
