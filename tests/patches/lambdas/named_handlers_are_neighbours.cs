// A lambda on the other side of a method's delegate is another lambda, and one on the same side is the same.
using System;
using System.Collections.Generic;

List<Func<string>> replaced = Menu.Replaced(), edited = Menu.Edited();
Test.Patch(args[0]);
Test.Expect("saved", () => replaced[0]());
Test.Expect("saved twice", () => edited[0]());
Test.ExpectReported(Graft.PatchOutcome.RunsOldCode, "a lambda in Menu.Replaced");

static class Menu
{
    static string Load() => "loaded";

    public static List<Func<string>> Replaced()
    {
        var buttons = new List<Func<string>>();
#if !V2
        buttons.Add(() => "saved");
#endif
        buttons.Add(Load);
#if V2
        buttons.Add(() => "erased everything");
#endif
        return buttons;
    }

    public static List<Func<string>> Edited()
    {
        var buttons = new List<Func<string>>();
#if V2
        buttons.Add(() => "saved twice");
#else
        buttons.Add(() => "saved");
#endif
        buttons.Add(Load);
#if V2
        buttons.Add(() => "erased everything");
#endif
        return buttons;
    }
}
