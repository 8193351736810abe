using Arena;
using Google.Protobuf;
using Google.Protobuf.Reflection;
using Google.Protobuf.WellKnownTypes;

// A match's replay, in the wire format, in JSON and through descriptors.
static class ProtobufWork
{
    static Event EventAt(int tick) => (tick % 3) switch
    {
        0 => new() { Tick = (ulong)tick << 33, Move = new() { Path = { tick / 4f, -tick }, Turn = -tick } },
        1 => new() { Tick = (ulong)tick, Chat = $"gg №{tick}" },
        _ => new() { Blob = ByteString.CopyFrom((byte)tick, 255) },
    };

    public static void Run()
    {
        var match = new Match
        {
            Mode = Match.Types.Mode.Siege,
            Started = Timestamp.FromDateTime(new DateTime(2023, 5, 6, 7, 8, 9, 10, DateTimeKind.Utc)),
            Scores = { ["red"] = 3, ["blue"] = -1 },
            Events = { Enumerable.Range(0, 6).Select(EventAt) },
            Extra = Any.Pack(new Move { Turn = 90 }),
            Rating = 1432.5,
            Seed = 0,
        };
        byte[] bytes = match.ToByteArray();
        Console.WriteLine(Convert.ToHexString(bytes));
        Console.WriteLine($"parsed: {Match.Parser.ParseFrom(bytes).Equals(match)}");

        var types = TypeRegistry.FromFiles(MatchReflection.Descriptor);
        string json = new JsonFormatter(new JsonFormatter.Settings(false, types)).Format(match);
        Console.WriteLine(json);
        Console.WriteLine($"from JSON: {new JsonParser(new JsonParser.Settings(20, types)).Parse<Match>(json).Equals(match)}");

        foreach (FieldDescriptor field in Match.Descriptor.Fields.InFieldNumberOrder())
            Console.WriteLine($"{field.FullName} {field.FieldType} {field.Accessor.GetValue(match)?.GetType()}");
        Match.Descriptor.FindFieldByName("seed").Accessor.SetValue(match, 77UL);
        Console.WriteLine($"seed: {match.Seed}");

        var stream = new MemoryStream();
        for (int tick = 0; tick < 2000; tick++) EventAt(tick).WriteDelimitedTo(stream);
        stream.Position = 0;
        long size = 0;
        while (stream.Position < stream.Length) size += Event.Parser.ParseDelimitedFrom(stream).CalculateSize();
        Console.WriteLine($"streamed: {size} of {stream.Length}");

        try { Match.Parser.ParseFrom(bytes[..^3]); }
        catch (InvalidProtocolBufferException error) { Console.WriteLine(error.Message); }
    }
}
