// A game that tests/e2e/gameplay.py edits while it runs. Each line of input names a method of Ask, whose result
// is the answer.
using System.Collections;
using System.Resources;
using System.Text.Json;
using System.Text.Json.Serialization;

World.Begin();
int turn = 0;
while (Console.ReadLine() is string question)
{
    turn += 1;
    Console.WriteLine(question == "Turn" ? turn : typeof(Ask).GetMethod(question).Invoke(null, null));
}

enum Mood { Calm, Angry }

struct Cell { public int Height; }

interface IBreakable { string Break(); }

class Crate { }

class Goblin
{
    public int Health = 30;
    public Mood Mood = Mood.Angry;
    public virtual string Cry() => "grr";
}

class Chief : Goblin { }

class Hero
{
    int coins;
    public string Name { get; set; } = "Ada";
    public int Earn() => coins += 5;
    public int Attack() => 10;
}

class Tag(string text)
{
    public string Text => text;
}

class SaveGame
{
    public int Level { get; set; }
}

[JsonSerializable(typeof(SaveGame))]
partial class Saves : JsonSerializerContext;

static class Tuning
{
    public const int MaxLevel = 50;
    public static readonly int Damage = 10;
    public static readonly Dictionary<string, int> Prices = new() { ["sword"] = 100, ["shield"] = 60 };
}

static class Score
{
    public static int Lives = 3;
}

static class World
{
    public static readonly Hero Hero = new();
    public static readonly List<object> Things = [];
    public static readonly Dictionary<string, Func<string>> Buttons = [];
    public static readonly ResourceManager Text = new("Dungeon.Text", typeof(World).Assembly);
    public static IEnumerator Patrol;
    public static TaskCompletionSource<int> Bell = new();
    public static Task<string> Quest;

    public static void Begin()
    {
        Things.AddRange([new Goblin(), new Chief(), new Crate()]);
        Buttons["save"] = () => "saved";
        Buttons["load"] = () => "loaded";
        Patrol = Walk();
        Quest = Wait();
    }

    static IEnumerator Walk()
    {
        for (int step = 1; ; step++)
            yield return $"step {step}";
    }

    static async Task<string> Wait()
    {
        int rings = await Bell.Task;
        return $"{rings} gold";
    }
}

static class Ask
{
    public static object Attack() => World.Hero.Attack();
    public static object Earn() => World.Hero.Earn();
    public static object Hero() => JsonSerializer.Serialize(World.Hero);
    public static object Limit() => Tuning.MaxLevel;
    public static object Wound() => ((Goblin)World.Things[0]).Health -= Tuning.Damage;
    public static object Prices() => string.Join(' ', Tuning.Prices.Values);
    public static object Die() => --Score.Lives;
    public static object Cries() => string.Join(' ', World.Things.OfType<Goblin>().Select(foe => foe.Cry()));
    public static object Things() => string.Join(' ', World.Things);
    public static object Smash() => string.Join(' ', World.Things.OfType<IBreakable>().Select(thing => thing.Break()));
    public static object Moods() => $"{((Goblin)World.Things[0]).Mood} of {Enum.GetNames<Mood>().Length}";
    public static object Press() => string.Join(' ', World.Buttons.Values.Select(button => button()));
    public static object Patrol() => World.Patrol.MoveNext() ? World.Patrol.Current : "done";
    public static object Ring() => World.Bell.TrySetResult(2) ? World.Quest.Result : "again";
    public static object Same() => new Tag("a").Equals(new Tag("a"));
    public static object Load() => JsonSerializer.Serialize(JsonSerializer.Deserialize("""{"Level":2,"Gold":9}""", Saves.Default.SaveGame), Saves.Default.SaveGame);
    public static object Level() => new StreamReader(typeof(Ask).Assembly.GetManifestResourceStream("Dungeon.level.txt")).ReadLine();
    public static object Greet() => World.Text.GetString("Greeting") + ", " + World.Hero.Name;
}
