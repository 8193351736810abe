using System.Collections.Immutable;
using System.ComponentModel;
using System.Runtime.Serialization;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Serialization;

// A saved game, with polymorphism, cycles, private state and converters.
static class JsonWork
{
    [Flags]
    enum Traits { None = 0, Cursed = 1, [EnumMember(Value = "two-handed")] TwoHanded = 2, Rare = 4 }

    record struct Position(float X, float Y);

    abstract class Item
    {
        public string Name { get; set; } = "";
        [JsonConverter(typeof(StringEnumConverter))] public Traits Traits;
    }

    class Weapon : Item
    {
        public (int Low, int High) Damage { get; set; }
    }

    class Potion(decimal price, TimeSpan duration) : Item
    {
        public decimal Price => price;
        public TimeSpan Duration => duration;
    }

    class Player
    {
        [JsonProperty("xp")] long experience = 12_000_000_000;
        [DefaultValue(100)] public int Health { get; set; } = 100;
        public Guid Id { get; init; } = new("6f9619ff-8b86-d011-b42d-00c04fc964ff");
        public DateTimeOffset Saved { get; set; } = new(2024, 2, 29, 23, 59, 1, TimeSpan.FromHours(2));
        public Position? Camp { get; set; }
        public List<Item> Bag { get; } = [];
        public Dictionary<Traits, int[,]> Maps { get; set; } = [];
        public ImmutableArray<string> Titles { get; set; } = [];
        public Player? Rival { get; set; }
        [JsonExtensionData] public Dictionary<string, JToken>? Unknown { get; set; }

        [OnDeserialized] void Restored(StreamingContext _) => Console.WriteLine($"restored with {experience} xp");
    }

    static void RoundTrip()
    {
        var hero = new Player { Camp = new(1.5f, -2), Titles = ["Bold", "Émigré"], Maps = { [Traits.Rare] = new[,] { { 1, 2 }, { 3, 4 } } } };
        hero.Bag.Add(new Weapon { Name = "axe", Traits = Traits.TwoHanded | Traits.Cursed, Damage = (3, 9) });
        hero.Bag.Add(new Potion(4.50m, TimeSpan.FromSeconds(90)) { Name = "haste" });
        hero.Rival = new Player { Health = 7, Rival = hero };
        var settings = new JsonSerializerSettings
        {
            TypeNameHandling = TypeNameHandling.Auto,
            PreserveReferencesHandling = PreserveReferencesHandling.Objects,
            DefaultValueHandling = DefaultValueHandling.Ignore,
            ContractResolver = new CamelCasePropertyNamesContractResolver(),
        };
        string text = JsonConvert.SerializeObject(hero, Formatting.Indented, settings);
        Console.WriteLine(text);
        Player copy = JsonConvert.DeserializeObject<Player>(text.Replace("\"camp\"", "\"mod\": [1, {}], \"camp\""), settings)!;
        Console.WriteLine($"cycle kept: {copy.Rival!.Rival == copy}");
        Console.WriteLine(JsonConvert.SerializeObject(copy, settings));
    }

    static void Documents()
    {
        var shop = JObject.Parse("""{"stock": [{"id": 1, "cost": 2.5}, {"id": 2, "cost": 40}, {"id": 3, "cost": 1e3}], "open": true}""");
        Console.WriteLine(string.Join(",", shop.SelectTokens("$.stock[?(@.cost > 10)].id")));
        shop.Merge(JObject.FromObject(new { owner = new { name = "Ada", since = 1815 } }));
        dynamic loose = shop;
        loose.stock[0].cost += 1;
        Console.WriteLine($"{loose.owner.name} {(double)loose.stock[0].cost}");
        Console.WriteLine(JsonConvert.DeserializeXNode(shop.ToString(), "shop"));
        try { JsonConvert.DeserializeObject<Player>("""{"Health": "lots"}"""); }
        catch (JsonException error) { Console.WriteLine(error.Message); }
    }

    public static void Run()
    {
        RoundTrip();
        Documents();
    }
}
