// A field or type that changes its name and its shape at once is new, and one that comes back has only the state
// that it left with. Either way the values of the one that went are lost, which the report says.
using Graft;

var hero = new Hero();
hero.Play();
object bat = World.Spawn();
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.Warning, "Hero.gold", "Unit.armour", "Tuning.pace", "Monsters.Vampire");
Test.Patch(args[1]);
Test.ExpectReported(PatchOutcome.Warning, "Hero.coins", "Hero.shield", "World.speed", "Bat");

#if V2 && !V3
class Unit
{
    protected string armour;
}

sealed class Hero : Unit
{
    long gold;

    public void Play() => (gold, armour, Tuning.pace) = (5, "mail", 2);
}

static class Tuning
{
    public static float pace;
}

static class Monsters
{
    public sealed class Vampire : Unit
    {
        public string Speak() => "flap";
    }
}

static class World
{
    public static object Spawn() => new Monsters.Vampire();
}
#else
class Unit { }

sealed class Hero : Unit
{
    int coins;
    string shield;

    public void Play() => (coins, shield, World.speed) = (5, "mail", 2);
}

static class Tuning { }

sealed class Bat : Unit
{
    public string Speak() => "flap";
}

static class World
{
    public static float speed;

    public static object Spawn() => new Bat();
}
#endif
