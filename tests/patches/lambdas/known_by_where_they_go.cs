// Lambdas are edited, moved, added and removed at once. Each delegate runs its own, or keeps what it had.
using System;
using System.Collections.Generic;
using System.Linq;
using Graft;

var menu = new Menu();
menu.Keys();
menu.Events();
Button[] buttons = Menu.Buttons();
List<Func<string>> steps = Menu.Steps(), edited = Menu.Edited(3), shifted = Menu.Shifted(), renamed = Menu.Start();
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.RunsOldCode, "a lambda in Menu.Keys", "a lambda in Menu.Buttons", "a lambda in Menu.Shifted");
Test.Expect("saved|load it|quit now", () => Run(menu.ByKey.Values));
Test.Expect("missed|hit", () => $"{menu.RaiseHit()}|{menu.RaiseMiss()}");
Test.Expect("play 2|options", () => Run(buttons.Select(button => button.Click)));
Test.Expect("first|middle 2|last", () => Run(steps));
Test.Expect("wolf bites 9|bear claws 13", () => Run(edited));
Test.Expect("alpha|beta", () => Run(shifted));
Test.Patch(args[1]);
Test.Expect("3 gold|3 gems", () => Run(renamed));

static string Run(IEnumerable<Func<string>> all) => string.Join("|", all.Select(one => one()));

sealed class Button
{
    public string Text { get; set; }
    public Func<string> Click { get; set; }
}

sealed class Menu
{
    public readonly Dictionary<string, Func<string>> ByKey = [];
    event Func<string> Hit, Miss;

    public string RaiseHit() => Hit();
    public string RaiseMiss() => Miss();

#if V2
    public void Keys()
    {
        ByKey.Add("quit", () => "quit now");
        ByKey.Add("erase", () => "erased");
        ByKey.Add("load", () => "load it");
    }

    public void Events()
    {
        Hit += () => "missed";
        Miss += () => "hit";
    }

    public static Button[] Buttons() => [new() { Text = "credits", Click = () => "credits" }, new() { Text = "play", Click = () => "play 2" }];
    public static List<Func<string>> Steps() => [() => "new", () => "first", () => "middle 2", () => "last", () => "extra"];
    public static List<Func<string>> Edited(int x) => [() => "wolf bites " + x * 3, () => "bear claws " + (x + 10)];
    public static List<Func<string>> Shifted() => [() => "gamma", () => "delta"];
    public static List<Func<string>> Start() => Shop(3, "");

    // The method, its signature and a captured variable all change, in two patches.
#if V3
    static List<Func<string>> Shop(int amount, string unused) => [() => amount + " gold", () => amount + " gems"];
#else
    static List<Func<string>> Shop(int count, string unused) => [() => count + " gold", () => count + " gems?"];
#endif
#else
    public void Keys()
    {
        ByKey.Add("save", () => "saved");
        ByKey.Add("load", () => "loaded");
        ByKey.Add("quit", () => "quit");
    }

    public void Events()
    {
        Hit += () => "hit";
        Miss += () => "missed";
    }

    public static Button[] Buttons() => [new() { Text = "play", Click = () => "play" }, new() { Text = "options", Click = () => "options" }];
    public static List<Func<string>> Steps() => [() => "first", () => "middle", () => "last"];
    public static List<Func<string>> Edited(int x) => [() => "wolf bites " + x * 2, () => "bear claws " + (x + 5)];
    public static List<Func<string>> Shifted() => [() => "alpha", () => "beta"];
    public static List<Func<string>> Start() => Shop(3);
    static List<Func<string>> Shop(int count) => [() => count + " gold", () => count + " gems!"];
#endif
}
