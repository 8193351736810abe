// Fields, properties, events and methods are renamed, edited afterwards, and renamed back.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using Graft;

var hero = new Hero();
var chest = new Chest<string>();
Game.Play(hero, chest);
Func<string> greet = Game.Greeter(hero), speak = Game.Speaker(hero);
IEnumerator<string> walk = Game.Walker(hero);
walk.MoveNext();
string Describe() => $"{Game.Describe(hero, chest)} {greet()} {speak()} {(walk.MoveNext() ? walk.Current : "")}";
static string Names(IEnumerable<MemberInfo> members) => string.Join(" ", members.Select(m => m.Name).Order(StringComparer.Ordinal));
const BindingFlags Own = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

Test.Expect("""{"Health":70}""", () => JsonSerializer.Serialize(hero));
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.Warning);
Test.Expect("70 1 2 3 4 5 sword died hello grunt step 1", Describe);
Test.Expect("""{"Life":70,"Level":4}""", () => JsonSerializer.Serialize(hero));
Test.Expect("<Level>k__BackingField <Life>k__BackingField Fell Position Spawned column row", () => Names(typeof(Hero).GetFields(Own)));
Test.Expect("Welcome 1 <March>", () => $"{greet.Method.Name} {typeof(Hero).GetField("column", Own).GetValue(hero)} {walk.GetType().Name[..7]}");
Test.Expect("True", () => typeof(Hero).GetMethod("Greet") == null && greet.Equals(Game.Greeter(hero)));
Test.Patch(args[1]);
Test.Expect("70 1 2 3 4 5 sword0 died hi roar stride 2", Describe);
Test.Patch(typeof(Hero).Assembly.Location);
Test.Expect("70 1 2 3 4 5 sword died hello grunt step 3", Describe);
Test.Expect("""{"Health":70}""", () => JsonSerializer.Serialize(hero));
Test.Patch(args[1]);
Test.Expect("70 1 2 3 4 5 sword0 died hi roar stride 4", Describe);

static class Words
{
#if V3
    public const string Hello = "hi", Sound = "roar", Step = "stride ";
#else
    public const string Hello = "hello", Sound = "grunt", Step = "step ";
#endif
}

#if V2
struct Spot { public int Across; }

class Hero
{
    public static int Spawned;
    public Spot Position;
    int column, row;
    public int Life { get; set; } = 100;
    public int Level { get; set; }
    public event Func<string> Fell;
    public void Move(int a, int b) { column += a; row += b; }
    public string Where() => $"{column} {row}";
    public string Die() => Fell();
    public string Welcome() => Words.Hello;
    public virtual string Talk() => Words.Sound;
    public IEnumerator<string> March() { for (int i = 0; ; i++) yield return Words.Step + i; }
}

sealed class Chest<T>
{
    T content;
    public void Store(T item) => content = item;
#if V3
    int loot;
    public string Open() => $"{content}{loot}";
#else
    public string Open() => $"{content}";
#endif
}

static class Game
{
    public static void Play(Hero hero, Chest<string> chest)
    {
        hero.Life -= 30;
        hero.Move(1, 2);
        Hero.Spawned += 3;
        hero.Level = 4;
        hero.Position.Across = 5;
        hero.Fell += () => "died";
        chest.Store("sword");
    }

    public static string Describe(Hero hero, Chest<string> chest) =>
        $"{hero.Life} {hero.Where()} {Hero.Spawned} {hero.Level} {hero.Position.Across} {chest.Open()} {hero.Die()}";
    public static Func<string> Greeter(Hero hero) => hero.Welcome;
    public static Func<string> Speaker(Hero hero) => hero.Talk;
    public static IEnumerator<string> Walker(Hero hero) => hero.March();
}
#else
struct Spot { public int X; }

class Hero
{
    public static int Count;
    public Spot Place;
    int x, y;
    public int Health { get; set; } = 100;
    public int Level;
    public event Func<string> Died;
    public void Move(int a, int b) { x += a; y += b; }
    public string Where() => $"{x} {y}";
    public string Die() => Died();
    public string Greet() => Words.Hello;
    public virtual string Speak() => Words.Sound;
    public IEnumerator<string> Walk() { for (int i = 0; ; i++) yield return Words.Step + i; }
}

sealed class Chest<T>
{
    T loot;
    public void Put(T item) => loot = item;
    public string Open() => $"{loot}";
}

static class Game
{
    public static void Play(Hero hero, Chest<string> chest)
    {
        hero.Health -= 30;
        hero.Move(1, 2);
        Hero.Count += 3;
        hero.Level = 4;
        hero.Place.X = 5;
        hero.Died += () => "died";
        chest.Put("sword");
    }

    public static string Describe(Hero hero, Chest<string> chest) =>
        $"{hero.Health} {hero.Where()} {Hero.Count} {hero.Level} {hero.Place.X} {chest.Open()} {hero.Die()}";
    public static Func<string> Greeter(Hero hero) => hero.Greet;
    public static Func<string> Speaker(Hero hero) => hero.Speak;
    public static IEnumerator<string> Walker(Hero hero) => hero.Walk();
}
#endif
