// Whatever has the interface has its new base, which the patch brings along.
object door = new Door();
Test.Expect("1", () => door.GetType().GetInterfaces().Length);
Test.Patch(args[0]);
Test.Expect("2 1 creak", () => $"{door.GetType().GetInterfaces().Length} {typeof(IUsable).GetInterfaces().Length} {Rules.Sound((IUsable)door)}");

class Door : IUsable;

#if V2
interface INoisy { string Sound() => "creak"; }
interface IUsable : INoisy;
static class Rules { public static string Sound(IUsable thing) => thing.Sound(); }
#else
interface IUsable;
static class Rules { public static string Sound(IUsable thing) => ""; }
#endif
