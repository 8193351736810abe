// A subscribed handler takes an edit, although an earlier patch made its neighbour capture more.
using System;

Events.Wire(1, 2);
Test.Patch(args[0]);
Test.Patch(args[1]);
Test.Expect("new 1", () => Events.Hit());

static class Events
{
    public static Func<string> Hit, Miss;

    public static void Wire(int first, int second)
    {
#if V3
        Hit = () => "new " + first;
#else
        Hit = () => "old " + first;
#endif
#if V2
        Miss = () => "miss " + second;
#endif
    }
}
