// Objects that exist get what the constructors give an added field without their arguments. The rest is reported.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading.Tasks;
using Graft;

Hero hero = new("ann") { Health = 4 }, stored = new(), raced = new();
var crate = new Crate<string>();
var point = new Point(1);
Test.Patch(args[0]);
Test.Expect("id 1, <1, 2>, 0,1,2, 5, owner True, title '', most 4, luck 0, armour 1", hero.Read);
Test.Expect("2 2", () => $"{new Hero().Id()} {Hero.Made}");
Test.Expect("50 2", () => $"{stored.Overwrite()} {Hero.Made}");
Test.Expect("String 1", crate.Read);
Test.Expect("7 7", () => $"{(point with { X = 2 }).Read()} {point.Read()}");
Parallel.For(0, 8, _ => raced.Push());
Test.Expect("11 12", () => $"{raced.Clone().Push() - 1} {raced.Push() - 1}");
Test.Expect("4 20", () => $"{hero.Health} {new Hero().Health}");
Test.ExpectReported(PatchOutcome.NoEffect, "Hero.Health");
Test.ExpectReported(PatchOutcome.Warning, "Hero.title", "Hero.most", "Hero.luck", "Hero.armour",
                    "Point.Equals(Point)", "Point.GetHashCode");

Test.Expect("FormatException", hero.Faulty);
Test.Patch(args[1]);
Test.Expect("12", hero.Faulty);

sealed class Purse(Hero owner)
{
    public Hero Owner => owner;
}

sealed class Hero
{
    public static int Made = 0;
#if V2
    public int Health = 20;
    int id = ++Made, armour = 1;
    Vector2 place = new(1, 2);
    readonly List<int> slots;
    readonly Purse purse;
    readonly string title;
    readonly int most;
    int luck;
    int Mana { get; set; }
#if V3
    readonly int price = Made < 2 ? 0 : int.Parse("12");
#else
    readonly int price = Armed ? int.Parse("l2") : 0;
#endif
    static bool Armed;

    public Hero() : this("nobody") { }

    public Hero(string name)
    {
        slots = [];
        for (int i = 0; i < 3; i++)
            slots.Add(i);
        purse = new Purse(this);
        title = name;
        most = Health;
        armour += name.Length;
        Mana = 5;
        Roll();
    }

    void Roll() => luck = 6;

    public string Read() =>
        $"id {id}, {place}, {string.Join(",", slots)}, {Mana}, owner {purse.Owner == this}, title '{title}', most {most}, luck {luck}, armour {armour}";
    public int Id() => id;

    public int Overwrite()
    {
        id = 50;
        return id;
    }

    public int Push()
    {
        lock (slots)
        {
            slots.Add(0);
            return slots.Count;
        }
    }

    public object Faulty()
    {
        Armed = true;
        return Armed ? price : 0;
    }
#else
    public int Health = 10;

    public Hero() : this("nobody") { }
    public Hero(string name) { }

    public string Read() => "";
    public int Id() => 0;
    public int Overwrite() => 0;
    public int Push() => 0;
    public object Faulty() => 0;
#endif
    public Hero Clone() => (Hero)MemberwiseClone();
}

sealed class Crate<T>
{
#if V2
    readonly T[] items = new T[1];
    public string Read() => $"{items.GetType().GetElementType().Name} {items.Length}";
#else
    public string Read() => "";
#endif
}

record Point(int X)
{
#if V2
    public int Weight { get; init; } = 7;
    public int Read() => Weight;
#else
    public int Read() => 0;
#endif
}
