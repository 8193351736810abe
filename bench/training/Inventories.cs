// target: net10.0
// package: Newtonsoft.Json 13.0.4
// package: YamlDotNet 18.1.0
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using YamlDotNet.Serialization;

/// <summary>Writes objects as JSON and YAML and reads them back: tokenizers, state machines and reflection.</summary>
internal static class Inventories
{
    private static readonly ISerializer YamlWriter = new SerializerBuilder().Build();
    private static readonly IDeserializer YamlReader = new DeserializerBuilder().Build();

    private static int Main(string[] args) => Harness.Run("Inventories", args, 1500, Store);

    private static long Store(int count)
    {
        List<Item> items = [.. Enumerable.Range(0, count).Select(i => new Item { Name = "sword " + i, Weight = i / 4.0, Runes = [i, i % 7, 3] })];
        string json = JsonConvert.SerializeObject(items, Formatting.Indented);
        long sum = JsonConvert.DeserializeObject<List<Item>>(json)!.Count + JArray.Parse(json).ToString().Length;
        string yaml = YamlWriter.Serialize(items.GetRange(0, count / 5));
        return Checksum.Mix(sum, YamlReader.Deserialize<List<Item>>(yaml).Count);
    }

    internal sealed class Item
    {
        public string Name { get; set; } = "";
        public double Weight { get; set; }
        public List<int> Runes { get; set; } = [];
    }
}
