using YamlDotNet.Core;
using YamlDotNet.RepresentationModel;
using YamlDotNet.Serialization;
using YamlDotNet.Serialization.NamingConventions;

// A level's design file, with anchors, merges and tags.
static class YamlWork
{
    enum Weather { Clear, HeavyRain }

    class Spawn
    {
        public string Kind { get; set; } = "";
        public int HitPoints { get; set; }
        public float? Speed { get; set; }
    }

    class Boss : Spawn
    {
        public string[] Taunts { get; set; } = [];
    }

    class Level
    {
        [YamlMember(Alias = "title")] public string Name { get; set; } = "";
        public Weather Weather { get; set; }
        public DateTime Edited { get; set; }
        public List<Spawn> Spawns { get; set; } = [];
        public Dictionary<string, object> Notes { get; set; } = [];
    }

    const string Source = """
        title: "The Drowned Keep"
        weather: HeavyRain
        edited: 2021-03-04T05:06:07Z
        spawns:
          - &rat {kind: rat, hit_points: 0x0C, speed: 1.25}
          - <<: *rat
            hit_points: 30
          - !boss
            kind: eel king
            taunts:
              - |
                You dare?
                Then sink.
              - 'it''s over'
        notes: {exits: [north, east], secret: ~}
        """;

    public static void Run()
    {
        IDeserializer reader = new DeserializerBuilder().WithNamingConvention(UnderscoredNamingConvention.Instance)
            .WithTagMapping("!boss", typeof(Boss)).Build();
        var level = reader.Deserialize<Level>(new MergingParser(new Parser(new StringReader(Source))));
        level.Spawns.Add(level.Spawns[0]);
        Console.Write(new SerializerBuilder().WithNamingConvention(HyphenatedNamingConvention.Instance)
            .WithTagMapping("!boss", typeof(Boss)).Build().Serialize(level));
        Console.Write(new SerializerBuilder().JsonCompatible().Build().Serialize(level));

        var stream = new YamlStream();
        stream.Load(new StringReader(Source));
        Console.WriteLine(string.Join(" ", stream.Documents[0].AllNodes.CountBy(node => node.NodeType)));

        try { reader.Deserialize<Level>("spawns:\n  - armour: 3"); }
        catch (YamlException error) { Console.WriteLine($"{error.Start}: {error.Message}"); }
    }
}
