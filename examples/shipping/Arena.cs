// A duel. The update weakens armour, and adds a fighter whose class derives from a shipped one.
using System;
using System.Collections.Generic;

abstract class Fighter(string name, int health, int armour)
{
    public string Name => name;
    public int Health { get; protected set; } = health;

    public abstract int Strike(Dice dice);

    public void Take(int blow) => Health -= Rules.Damage(blow, armour);
}

sealed class Knight() : Fighter("the knight", 60, 6)
{
    public override int Strike(Dice dice) => 4 + dice.Roll(6);
}

sealed class Troll() : Fighter("the troll", 70, 1)
{
    public override int Strike(Dice dice) => dice.Roll(8) + dice.Roll(8);
}

#if UPDATE
sealed class Vampire() : Fighter("the vampire", 45, 2)
{
    public override int Strike(Dice dice)
    {
        Health += 3;
        return 3 + dice.Roll(8);
    }
}
#endif

sealed class Dice
{
    uint state = 7;

    public int Roll(int sides) => (int)((state = state * 1664525 + 1013904223) >> 16) % sides + 1;
}

static class Rules
{
#if UPDATE
    public static int Damage(int blow, int armour) => Math.Max(1, blow - armour / 2);

    public static List<Fighter> Challengers() => [new Troll(), new Vampire()];
#else
    public static int Damage(int blow, int armour) => Math.Max(1, blow - armour);

    public static List<Fighter> Challengers() => [new Troll()];
#endif
}

public static class Arena
{
    static Fighter Duel(Fighter attacker, Fighter defender, Dice dice)
    {
        for (; attacker.Health > 0; (attacker, defender) = (defender, attacker))
            defender.Take(attacker.Strike(dice));
        return defender;
    }

    public static void Fight()
    {
        foreach (Fighter challenger in Rules.Challengers())
        {
            Fighter winner = Duel(new Knight(), challenger, new Dice());
            Console.WriteLine($"game: against {challenger.Name}, {winner.Name} wins with {winner.Health} health");
        }
    }
}
