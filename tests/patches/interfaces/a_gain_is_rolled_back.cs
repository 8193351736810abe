// Casts fail again, while what holds an object by the interface can still call it. The next patch gives it back.
using Graft;

object crate = new Crate(), chest = new Chest<int>();
Test.Patch(args[0]);
IBreakable[] held = [(IBreakable)crate, (IBreakable)chest];
for (int i = 0; i < 20_000; i++) Rules.Fresh();
Test.Expect("True splinters Int32 3", () => $"{Rules.Fresh()} {Rules.Use(held)}");

Test.Patch(typeof(Crate).Assembly.Location);
Test.ExpectReported(PatchOutcome.Warning, "Crate", "Chest<T>");
Test.Expect("False False 0", () => $"{Rules.Fresh()} {chest is IBreakable} {typeof(Crate).GetInterfaces().Length}");
Test.Expect("splinters Int32 3", () => Rules.Use(held));

Test.Patch(args[0]);
Test.Expect("True splinters Int32 3", () => $"{Rules.Fresh()} {Rules.Use(held)}");

interface IBreakable
{
    string Break();
    int Pieces() => 3;
}

#if V2
class Crate : IBreakable { public string Break() => "splinters"; }
class Chest<T> : IBreakable { string IBreakable.Break() => typeof(T).Name; }
#else
class Crate;
class Chest<T>;
#endif

static class Rules
{
    public static bool Fresh() => (object)new Crate() is IBreakable;
    public static string Use(IBreakable[] held) => $"{held[0].Break()} {held[1].Break()} {held[0].Pieces()}";
}
