// A static that reflection filled takes an edit to the members, interfaces, attributes or names that it saw.
using System;
using System.Linq;
using System.Reflection;

Test.Expect("10 10; Jump; Health; ; Goblin", Tables.Describe);
Test.Patch(args[0]);
Test.Expect("25 25; Jump Fly; Health Mana; Sword; Orc", Tables.Describe);
Test.ExpectReported(Graft.PatchOutcome.NoEffect);

sealed class DamageAttribute(int amount) : Attribute
{
    public int Amount => amount;
}

interface ISharp { }

#if V2
[Damage(25)]
sealed class Sword : ISharp { }

sealed class Orc
{
    public int Roar() => "roar".Length;
}
#else
[Damage(10)]
sealed class Sword { }

sealed class Goblin
{
    public int Roar() => "roar".Length;
}
#endif

sealed class Hero
{
    public int Health => 1;
#if V2
    public int Mana => 2;
#endif

    public static void Jump() { }
#if V2
    public static void Fly() { }
#endif
}

static class Tables
{
    static readonly int Damage = typeof(Sword).GetCustomAttribute<DamageAttribute>().Amount;
    static readonly int Again = ((DamageAttribute)Attribute.GetCustomAttribute(typeof(Sword), typeof(DamageAttribute))).Amount;
    static readonly string[] Commands = [.. typeof(Hero).GetMethods(BindingFlags.Public | BindingFlags.Static).Select(method => method.Name)];
    static readonly PropertyInfo[] Saved = typeof(Hero).GetProperties();
    static readonly string Sharp = typeof(ISharp).IsAssignableFrom(typeof(Sword)) ? "Sword" : "";
#if V2
    static readonly string Monster = typeof(Orc).Name;
#else
    static readonly string Monster = typeof(Goblin).Name;
#endif

    public static object Describe() =>
        $"{Damage} {Again}; {string.Join(' ', Commands)}; {string.Join(' ', Saved.Select(property => property.Name))}; {Sharp}; {Monster}";
}
