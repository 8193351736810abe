// Stores a reference as a number, which no write barrier sees.
using System.Runtime.CompilerServices;

sealed class Sword;

sealed class Player
{
    public static readonly Player Only = new();
    public Sword? Weapon;
}

static class MissedBarrier
{
    static void Main(string[] arguments)
    {
        Sword sword = new();
        if (arguments[0] == "number")
            Unsafe.As<Sword?, nint>(ref Player.Only.Weapon) = Unsafe.As<Sword, nint>(ref sword);
        else
            Player.Only.Weapon = sword;
    }
}
