// In each menu "save" is taken out and "erase" put in its place. The delegate that exists must never erase.
using System;
using System.Collections.Generic;

var game = new Game();
Func<string>[] saves =
[
    game.ByCase("save"), game.ByEnumCase(Key.Save), game.ByIf("save"), game.ByEnumKey()[Key.Save], game.ByNumberKey()[1], game.ByIndex()[0],
    game.Bound(), game.MadeWithKey().Click, game.LabelledWithKey().Click, game.LabelledAfter().Click, game.FiledAfter()["save"].Click,
];
Func<string>[] loads = [game.ByCase("load"), game.ByEnumCase(Key.Load), game.ByIf("load"), game.Moved().Click, game.Tuned(9)];
Test.Patch(args[0]);
foreach (Func<string> save in saves) Test.Expect("saved", save);
foreach (Func<string> load in loads) Test.Expect("loaded!", load);

enum Key { Save, Load, Erase }

sealed class Slot
{
    public string Save() => "saved";
    public string Erase() => "erased";
}

sealed class Button(Key key = Key.Load, int x = 0)
{
    public Key Key = key;
    public int X = x;
    public string Text;
    public Func<string> Click;
}

sealed class Game
{
    readonly List<Slot> slots = [new()];

    static Func<string> Bind(Key key, Func<string> action) => action;

#if V2
    public Func<string> ByCase(string name) => name switch { "erase" => () => slots[0].Erase(), "load" => () => "loaded!", _ => null };

    public Func<string> ByEnumCase(Key key)
    {
        switch (key)
        {
            case Key.Erase: return () => slots[0].Erase();
            case Key.Load: return () => "loaded!";
            default: return null;
        }
    }

    public Func<string> ByIf(string name)
    {
        if (name == "erase") return () => slots[0].Erase();
        return () => "loaded!";
    }

    public Dictionary<Key, Func<string>> ByEnumKey() => new() { [Key.Erase] = () => slots[0].Erase() };
    public Dictionary<int, Func<string>> ByNumberKey() => new() { { 2, () => slots[0].Erase() } };

    public Func<string>[] ByIndex()
    {
        var actions = new Func<string>[3];
        actions[(int)Key.Erase] = () => slots[0].Erase();
        return actions;
    }

    public Func<string> Bound() => Bind(Key.Erase, () => slots[0].Erase());
    public Button MadeWithKey() => new(Key.Erase) { Click = () => slots[0].Erase() };
    public Button LabelledWithKey() => new() { Key = Key.Erase, Click = () => slots[0].Erase() };
    public Button LabelledAfter() => new() { Click = () => slots[0].Erase(), Text = "erase" };

    public Dictionary<string, Button> FiledAfter()
    {
        var button = new Button();
        button.Click = () => slots[0].Erase();
        return new() { ["erase"] = button };
    }

    public Button Moved() => new(Key.Load, 20) { Click = () => "loaded!", X = 30 };
    public Func<string> Tuned(int level) => level > 7 ? () => "loaded!" : null;
#else
    public Func<string> ByCase(string name) => name switch { "save" => () => slots[0].Save(), "load" => () => "loaded", _ => null };

    public Func<string> ByEnumCase(Key key)
    {
        switch (key)
        {
            case Key.Save: return () => slots[0].Save();
            case Key.Load: return () => "loaded";
            default: return null;
        }
    }

    public Func<string> ByIf(string name)
    {
        if (name == "save") return () => slots[0].Save();
        return () => "loaded";
    }

    public Dictionary<Key, Func<string>> ByEnumKey() => new() { [Key.Save] = () => slots[0].Save() };
    public Dictionary<int, Func<string>> ByNumberKey() => new() { { 1, () => slots[0].Save() } };

    public Func<string>[] ByIndex()
    {
        var actions = new Func<string>[3];
        actions[(int)Key.Save] = () => slots[0].Save();
        return actions;
    }

    public Func<string> Bound() => Bind(Key.Save, () => slots[0].Save());
    public Button MadeWithKey() => new(Key.Save) { Click = () => slots[0].Save() };
    public Button LabelledWithKey() => new() { Key = Key.Save, Click = () => slots[0].Save() };
    public Button LabelledAfter() => new() { Click = () => slots[0].Save(), Text = "save" };

    public Dictionary<string, Button> FiledAfter()
    {
        var button = new Button();
        button.Click = () => slots[0].Save();
        return new() { ["save"] = button };
    }

    public Button Moved() => new(Key.Load, 10) { Click = () => "loaded", X = 15 };
    public Func<string> Tuned(int level) => level > 5 ? () => "loaded" : null;
#endif
}
