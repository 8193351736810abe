// Constructors come, go and are hidden; a struct's default Equals sees an override in a struct inside it.
using System;
using System.Collections.Generic;

for (int i = 0; i < 100; i++) Probe.Make<Trap>();
Test.Expect("Trap MissingMethodException Lever MissingMethodException Trap False False", Probe.All);
Test.Patch(args[0]);
Test.Expect("MissingMethodException Mine MissingMethodException Mine MissingMethodException True True", Probe.All);

#if V2
class Trap(int damage);
class Mine;
class Lever { Lever() { } }

struct Key
{
    public int Id, Hint;
    public override bool Equals(object other) => other is Key key && key.Id == Id;
    public override int GetHashCode() => Id;
}
#else
class Trap;
class Mine(int damage);
class Lever;

struct Key { public int Id, Hint; }
#endif

struct Door { public Key Key; }

static class Probe
{
    static string Try(Func<object> make)
    {
        try { return make().ToString(); } catch (Exception e) { return e.GetType().Name; }
    }

    public static string Make<T>() => Try(() => Activator.CreateInstance<T>());
    static string Make(Type type) => Try(() => Activator.CreateInstance(type));
    static Door Door(int hint) => new() { Key = new() { Id = 1, Hint = hint } };

    public static object All() =>
        $"{Make<Trap>()} {Make<Mine>()} {Make<Lever>()} {Make(typeof(Mine))} {Make(typeof(Trap))} {Door(1).Equals(Door(2))} " +
        $"{KeyValuePair.Create(0, Door(1)).Equals(KeyValuePair.Create(0, Door(2)))}";
}
