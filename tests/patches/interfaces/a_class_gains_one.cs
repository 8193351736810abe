// Objects that exist have the interface, by every way of asking, also where a hot cast had failed.
using System;
using System.Collections.Generic;
using System.Linq;

var crate = new Crate();
object heir = new Barrel(), generic = new Chest<int>(), array = new[] { crate }, list = new List<Crate> { crate };
object action = (Action<IBreakable>)(_ => { });
for (int i = 0; i < 20_000; i++) Rules.Hit(crate);
Test.Expect("nothing nothing nothing False False False False False 0 0", Ask);
Test.Expect("ArrayTypeMismatchException", Store);
Test.Expect("base", () => ((INamed)new Renamer()).Name());

Test.Patch(args[0]);
// This frame knows the object's exact class, and was compiled before the patch.
bool isSeenHere = crate is object known && known is IBreakable;
Test.Expect("True", () => isSeenHere);
Test.Expect("splinters staves Int32 True True True True True 1 1", Ask);
Test.Expect("Crate", Store);
Test.Expect("own", () => ((INamed)new Renamer()).Name());
Test.Expect("True", () => Test.Report.IsComplete);

object Store() => ((object[])new IBreakable[1])[0] = crate;

object Ask() =>
    $"{Rules.Hit(crate)} {Rules.Hit(heir)} {Rules.Hit(generic)} {array is IBreakable[]} {array is IList<IBreakable>} " +
    $"{list is IEnumerable<IBreakable>} {action is Action<Crate>} {Rules.Fits<Crate>()} " +
    $"{typeof(Barrel).GetInterfaces().Length} {((List<Crate>)list).OfType<IBreakable>().Count()}";

interface IBreakable { string Break(); }
interface INamed { string Name(); }

class Barrel : Crate { public override string Break() => "staves"; }
class Named : INamed { public string Name() => "base"; }

#if V2
class Crate : IBreakable { public virtual string Break() => "splinters"; }
class Chest<T> : IBreakable { string IBreakable.Break() => typeof(T).Name; }
class Renamer : Named, INamed { public new virtual string Name() => "own"; }
#else
class Crate { public virtual string Break() => "splinters"; }
class Chest<T>;
class Renamer : Named { public new virtual string Name() => "own"; }
#endif

static class Rules
{
    public static string Hit(object target) => target is IBreakable breakable ? breakable.Break() : "nothing";
    public static bool Fits<T>() => typeof(IBreakable).IsAssignableFrom(typeof(T));
}
