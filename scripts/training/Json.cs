// System.Text.Json: the serializer with its usual options, documents, nodes, and the reader and writer.
using System;
using System.Buffers;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using static Sample;

static class Json
{
    enum Status { Open, Packed, Shipped }

    struct Point
    {
        public float X { get; set; }
        public float Y { get; set; }
    }

    sealed class Line
    {
        public string Product { get; set; } = "";
        public int Quantity { get; set; }
        public double Price { get; set; }
        public bool IsGift { get; set; }
        public string? Note { get; set; }
    }

    sealed class Order
    {
        public long Number { get; set; }
        public Guid Id { get; set; }
        public DateTime Placed { get; set; }
        public Status Status { get; set; }
        public decimal Total { get; set; }
        public int? Discount { get; set; }
        public float Rating { get; set; }
        public Point Depot { get; set; }
        public Customer? Customer { get; set; }
        public List<Line> Lines { get; set; } = [];
        public string[] Tags { get; set; } = [];
        public int[] Shelves { get; set; } = [];
        public List<int> Boxes { get; set; } = [];
        public List<double> Weights { get; set; } = [];
        public float[] Sizes { get; set; } = [];
        public byte[] Signature { get; set; } = [];
        public Dictionary<string, string> Headers { get; set; } = [];
        public Dictionary<string, int> Stock { get; set; } = [];
        public Dictionary<int, Line> Returns { get; set; } = [];
    }

    sealed record Address(string Street, string City);

    sealed record Visit(int Day, string Page, bool Bought);

    sealed record Customer(string Name, string Mail, int Age, double Credit, Address Home, IReadOnlyList<Visit> Visits);

    sealed record Extras(TimeSpan Wait, DateTimeOffset Seen, uint Flags, short Floor, HashSet<string> Labels, ulong Hash)
    {
        public byte Lane { get; init; }
        public IList<Point> Route { get; init; } = [];
        public IDictionary<string, Status> Parts { get; init; } = new Dictionary<string, Status>();
    }

    [JsonDerivedType(typeof(Refund), "refund")]
    [JsonDerivedType(typeof(Payment), "payment")]
    class Payment
    {
        public int Amount { get; set; }
    }

    sealed class Refund : Payment
    {
        public string Reason { get; set; } = "";
    }

    static readonly JsonSerializerOptions Web = new(JsonSerializerDefaults.Web);

    static readonly JsonSerializerOptions Readable = new()
    {
        WriteIndented = true,
        IncludeFields = true,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Converters = { new JsonStringEnumConverter() },
    };

    static readonly List<Order> Orders = [.. Many(12, MakeOrder)];

    static void Main(string[] args) => Repeat(args, Serializer, Rarer, Documents, Nodes, Tokens);

    static Line MakeLine(int i) => new()
    {
        Product = Word(),
        Quantity = Dice.Next(500),
        Price = Math.Round(Dice.NextDouble() * 90, i % 4 * 3),
        IsGift = i % 3 == 0,
        Note = i % 4 == 0 ? null : Sentence(5) + (i % 4 == 1 ? "\n\"caf\u00e9\" <b>" : ""),
    };

    static Order MakeOrder(int i) => new()
    {
        Number = i * 1_000_003L - 5,
        Id = Guid.NewGuid(),
        Placed = DateTime.UnixEpoch.AddMinutes(i * 99_991.5),
        Status = (Status)(i % 3),
        Total = i * 1.25m,
        Discount = i % 2 == 0 ? null : i,
        Rating = i / 3f,
        Depot = new Point { X = i, Y = -0.5f * i },
        Customer = new Customer(Sentence(2), Word(), 20 + i, i * 1e3, new Address(Sentence(3), Word()),
            Many(4, day => new Visit(day, Word(), day == 2))),
        Lines = [.. Many(i % 7, MakeLine)],
        Tags = Many(i % 4, _ => Word()),
        Shelves = Many(5, _ => Dice.Next(-9, 999)),
        Boxes = [i, 7],
        Weights = [0.5, i],
        Sizes = [1.5f, i],
        Signature = new byte[24],
        Headers = new() { ["from"] = Word(), ["to"] = Word() },
        Stock = new() { ["north"] = i, ["south"] = 0 },
        Returns = new() { [i] = MakeLine(i) },
    };

    static void Serializer()
    {
        foreach (JsonSerializerOptions? options in new[] { null, null, Web, Readable })
        {
            Use(JsonSerializer.Deserialize<List<Order>>(JsonSerializer.SerializeToUtf8Bytes(Orders, options), options));
            foreach (Order order in Orders.Take(6))
                Use(JsonSerializer.Deserialize<Order>(JsonSerializer.Serialize(order, options), options));
        }
    }

    static void Rarer()
    {
        using var stream = new MemoryStream();
        JsonSerializer.Serialize(stream, Orders);
        stream.Position = 0;
        Use(JsonSerializer.Deserialize<Order[]>(stream));
        stream.SetLength(0);
        JsonSerializer.SerializeAsync(stream, Orders[5]).Wait();
        stream.Position = 0;
        Use(JsonSerializer.DeserializeAsync<Order>(stream).AsTask().Result);

        string text = JsonSerializer.Serialize(Orders[3], typeof(Order));
        Use(JsonSerializer.Deserialize(text, typeof(Order)), JsonSerializer.Deserialize<Address>(text));
        Use(JsonSerializer.Serialize(JsonSerializer.Deserialize<Dictionary<string, object>>(text)));
        Use(JsonSerializer.Serialize(new { Name = "x", Values = new object[] { 1, "two", 3.5 } }));
        Payment[] payments = [new Payment { Amount = 3 }, new Refund { Reason = Word() }];
        Use(JsonSerializer.Deserialize<Payment[]>(JsonSerializer.Serialize(payments)));
        var extras = new Extras(TimeSpan.FromSeconds(90), DateTimeOffset.UnixEpoch, 7, -1, ["a", "b"], 1UL << 50)
        {
            Route = [default, default],
            Parts = new Dictionary<string, Status> { ["first"] = Status.Packed },
        };
        Use(JsonSerializer.Deserialize<Extras>(JsonSerializer.Serialize(extras)));
    }

    static void Walk(JsonElement element)
    {
        switch (element.ValueKind)
        {
            case JsonValueKind.Object:
                foreach (JsonProperty property in element.EnumerateObject())
                {
                    Use(property.Name, property.NameEquals("Note"));
                    Walk(property.Value);
                }
                break;
            case JsonValueKind.Array:
                foreach (JsonElement item in element.EnumerateArray())
                    Walk(item);
                break;
            case JsonValueKind.String: Use(element.GetString()); break;
            case JsonValueKind.Number: Use(element.TryGetInt32(out _), element.TryGetInt64(out _), element.GetDouble()); break;
            case JsonValueKind.True or JsonValueKind.False: Use(element.GetBoolean()); break;
        }
    }

    static void Documents()
    {
        using JsonDocument document = JsonDocument.Parse(JsonSerializer.Serialize(Orders));
        JsonElement root = document.RootElement;
        Walk(root);
        for (int i = 0; i < root.GetArrayLength(); i++)
        {
            Use(root[i].GetProperty("Status").GetInt32(), root[i].GetProperty("Number"u8).GetInt64());
            Use(root[i].TryGetProperty("Missing", out _), root[i].GetProperty("Rating").GetSingle());
        }
        Use(root[1].GetRawText(), root[2].Deserialize<Order>(), JsonSerializer.Serialize(root[3].Clone()));
    }

    static void Nodes()
    {
        JsonArray orders = JsonNode.Parse(JsonSerializer.SerializeToUtf8Bytes(Orders))!.AsArray();
        foreach (JsonNode? order in orders)
        {
            Use((int)order!["Status"]!, (string?)order["Customer"]!["Name"], order["Rating"]!.GetValue<double>());
            order["Extra"] = new JsonObject { ["count"] = 1, ["name"] = "x", ["list"] = new JsonArray(1.5, true) };
            foreach (var (key, value) in order.AsObject())
                Use(key, value);
        }
        Use(orders.ToJsonString());
    }

    static void Tokens()
    {
        var buffer = new ArrayBufferWriter<byte>();
        JsonEncodedText name = JsonEncodedText.Encode("name");
        using (var writer = new Utf8JsonWriter(buffer))
        {
            writer.WriteStartArray();
            for (int i = 0; i < 40; i++)
            {
                writer.WriteStartObject();
                writer.WriteString("text", Word());
                writer.WriteNumber("count", i);
                writer.WriteNumber("real", i * 0.3);
                writer.WriteNumber("single"u8, i * 0.5f);
                writer.WriteBoolean("flag", i > 9);
                writer.WriteString(name, Word());
                writer.WriteNumber(name, i);
                writer.WriteNumber(name, i * 0.25);
                writer.WriteNumber(name, i * 0.25f);
                writer.WriteBoolean(name, true);
                writer.WriteNull(name);
                writer.WritePropertyName(name);
                writer.WriteStringValue("x");
                writer.WriteStartArray("items");
                writer.WriteNumberValue(i);
                writer.WriteEndArray();
                writer.WriteEndObject();
            }
            writer.WriteEndArray();
        }
        for (var reader = new Utf8JsonReader(buffer.WrittenSpan); reader.Read();)
        {
            if (reader.TokenType == JsonTokenType.PropertyName && (reader.ValueTextEquals("items"u8) || reader.ValueTextEquals("flag")))
                reader.Skip();
            else if (reader.TokenType == JsonTokenType.String)
                Use(reader.GetString());
            else if (reader.TokenType == JsonTokenType.Number)
                Use(reader.TryGetInt32(out _), reader.GetDouble());
        }
    }
}
