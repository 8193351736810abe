// The sites, their binders and the binder's symbols all forget what the old build had.
using System;
using System.Collections.Generic;

Test.Expect("object gone 1 RuntimeBinderException object object", Probe.All);
Test.Patch(args[0]);
Test.Expect("int RuntimeBinderException 2 7 breakable int", Probe.All);
Test.Patch(typeof(Foe).Assembly.Location);
Test.Expect("object gone 1 RuntimeBinderException object object", Probe.All);

public interface IBreakable;

public partial class Foe
{
    public string Hit(object x) => "object";
    public string Take(object x) => "object";
    public string Take(IBreakable x) => "breakable";
}

#if V2
public partial class Foe : IBreakable
{
    public string Hit(int x) => "int";
    public int Roll(int sides = 2) => sides;
    public int Armor => 7;
}
#else
public partial class Foe
{
    public string Gone() => "gone";
    public int Roll(int sides = 1) => sides;
}
#endif

static class Probe
{
    static object Try(Func<dynamic, object> use)
    {
        try { return use(new Foe()); } catch (Exception e) { return e.GetType().Name; }
    }

    static object First<T>(dynamic list) => list[0].Hit(1);

    public static object All() =>
        $"{Try(foe => foe.Hit(1))} {Try(foe => foe.Gone())} {Try(foe => foe.Roll())} {Try(foe => foe.Armor)} " +
        $"{Try(foe => foe.Take(foe))} {First<int>(new List<Foe> { new() })}";
}
