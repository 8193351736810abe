// Classes, a struct, an enum and an interface are renamed or moved, with the fields that hold them.
using System;
using System.Collections.Generic;
using Graft;
#if V2
using Game.World;
#else
using Game;
#endif

object world = Setup.Make();
string before = Names();
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.Warning);
Test.Expect("1 7 Angry 3 rock 1 bite 7", () => Setup.Describe(world));
Test.Expect("Game.World.Level Game.World.Orc[] System.Collections.Generic.List`1[Game.World.Orc] Game.World.Orc+Brain Bag`1", Names);
Test.Expect("True False", () => $"{Type.GetType("Game.World.Level") == world.GetType()} {Type.GetType("Game.Level") != null}");
Test.Patch(typeof(Setup).Assembly.Location);
Test.Expect("1 7 Angry 3 rock 1 bite 7", () => Setup.Describe(world));
Test.Expect(before, Names);
Test.Patch(args[1]);
Test.Expect("1 7 Angry 3 rock 1 maul 7 Goblin", () => Setup.Describe(world));

string Names() => Setup.Names(world);

#if V2
namespace Game.World
{
    enum Temper { Calm, Angry }
    struct Tile { public int Number; }
    interface IFoe { Func<string> Attack { get; } }
    sealed class Bag<T> { public T Item; }

    sealed class Orc : IFoe
    {
        public static int Born;
        public int Health;
        public Temper Mood;
        public Tile At;
        public readonly Brain Mind = new();
#if V3
        public Func<string> Attack => () => "maul " + Health;
#else
        public Func<string> Attack => () => "bite " + Health;
#endif
        public sealed class Brain;
    }

#if V3
    sealed class Goblin;
#endif

    sealed class Level
    {
        public readonly List<Orc> Orcs = [];
        public readonly Bag<string> Loot = new();
        public Func<string> Next;
    }

    static class Setup
    {
        public static object Make()
        {
            var level = new Level();
            level.Orcs.Add(new Orc { Health = 7, Mood = Temper.Angry, At = new Tile { Number = 3 } });
            level.Loot.Item = "rock";
            level.Next = ((IFoe)level.Orcs[0]).Attack;
            Orc.Born++;
            return level;
        }

        public static string Describe(object world)
        {
            var level = (Level)world;
            Orc first = level.Orcs[0];
            return $"{level.Orcs.Count} {first.Health} {first.Mood} {first.At.Number} {level.Loot.Item} {Orc.Born} {level.Next()}"
#if V3
                + " " + new Goblin().GetType().Name
#endif
                ;
        }

        public static string Names(object world)
        {
            var level = (Level)world;
            return $"{level} {level.Orcs.ToArray()} {level.Orcs} {level.Orcs[0].Mind} {level.Loot.GetType().Name}";
        }
    }
}
#else
namespace Game
{
    enum Mood { Calm, Angry }
    struct Cell { public int Number; }
    interface IEnemy { Func<string> Attack { get; } }
    sealed class Box<T> { public T Item; }

    sealed class Goblin : IEnemy
    {
        public static int Born;
        public int Health;
        public Mood Mood;
        public Cell At;
        public readonly Brain Mind = new();
        public Func<string> Attack => () => "bite " + Health;
        public sealed class Brain;
    }

    sealed class Level
    {
        public readonly List<Goblin> Goblins = [];
        public readonly Box<string> Loot = new();
        public Func<string> Next;
    }

    static class Setup
    {
        public static object Make()
        {
            var level = new Level();
            level.Goblins.Add(new Goblin { Health = 7, Mood = Mood.Angry, At = new Cell { Number = 3 } });
            level.Loot.Item = "rock";
            level.Next = ((IEnemy)level.Goblins[0]).Attack;
            Goblin.Born++;
            return level;
        }

        public static string Describe(object world)
        {
            var level = (Level)world;
            Goblin first = level.Goblins[0];
            return $"{level.Goblins.Count} {first.Health} {first.Mood} {first.At.Number} {level.Loot.Item} {Goblin.Born} {level.Next()}";
        }

        public static string Names(object world)
        {
            var level = (Level)world;
            return $"{level} {level.Goblins.ToArray()} {level.Goblins} {level.Goblins[0].Mind} {level.Loot.GetType().Name}";
        }
    }
}
#endif
