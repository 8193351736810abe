// The objects of a renamed class are of the new class, and take its later edits.
using System.Collections.Generic;
using System.Linq;

List<Script> all = [World.Spawn()];
Test.Patch(args[0]);
Test.Patch(args[1]);
Test.Expect("1 Orc roars", () => World.Describe(all));

abstract class Script
{
    public abstract string Speak();
}

#if V2
sealed class Orc : Script
{
#if V3
    public override string Speak() => "roars";
#else
    public override string Speak() => "grunts";
#endif
}

static class World
{
    public static Script Spawn() => new Orc();
    public static object Describe(List<Script> all) => $"{all.OfType<Orc>().Count()} {all[0].GetType().Name} {all[0].Speak()}";
}
#else
sealed class Goblin : Script
{
    public override string Speak() => "grunts";
}

static class World
{
    public static Script Spawn() => new Goblin();
    public static object Describe(List<Script> all) => $"{all.OfType<Goblin>().Count()} {all[0].GetType().Name} {all[0].Speak()}";
}
#endif
