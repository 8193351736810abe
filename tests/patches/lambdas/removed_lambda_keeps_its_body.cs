// When a patch removes a method's first lambda and adds a last one, a live delegate to the removed one keeps its code.
using System;
using System.Collections.Generic;

var buttons = Menu.Build();
Test.Patch(args[0]);
Test.Expect("saved", () => buttons["save"]());

static class Menu
{
    public static Dictionary<string, Func<string>> Build() => new()
    {
#if !V2
        ["save"] = () => "saved",
#endif
        ["load"] = () => "loaded",
#if V2
        ["erase"] = () => "erased everything",
#endif
    };
}
