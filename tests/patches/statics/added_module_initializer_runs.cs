// A module initializer that a patch adds has run before the code that relies on it.
using System.Runtime.CompilerServices;

Test.Patch(args[0]);
Test.Expect("ready", Shop.State);

static class Shop
{
    static string state = "unprepared";
    public static object State() => state;
#if V2
    [ModuleInitializer]
    internal static void Prepare() => state = "ready";
#endif
}
