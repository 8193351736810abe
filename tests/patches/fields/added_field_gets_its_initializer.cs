// An object that exists gets the initializer of a field or property that a patch adds.
using System.Collections.Generic;

Hero first = new(), second = new();
Test.Patch(args[0]);
Test.Expect("1 buffs, 30 mana; 2 buffs, 30 mana; 1 buffs, 30 mana", () => $"{first.Drink()}; {first.Drink()}; {second.Drink()}");

sealed class Hero
{
#if V2
    readonly List<string> buffs = new();
    public int Mana { get; set; } = 30;

    public string Drink()
    {
        buffs.Add("haste");
        return $"{buffs.Count} buffs, {Mana} mana";
    }
#else
    public string Drink() => "";
#endif
}
