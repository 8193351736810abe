using MessagePack;
using MessagePack.Formatters;
using MessagePack.Resolvers;

// World snapshots, set up as on any platform without TypeBuilder: the game's own types have compiled
// formatters, of the form that MessagePack's generator writes.
static class MessagePackWork
{
    record struct Unit(int Id, string Name, double[] Position);

    record Snapshot(DateTime Time, List<Unit> Units, Dictionary<string, Unit?> Leaders, (Guid, decimal) Ledger);

    sealed class UnitFormatter : IMessagePackFormatter<Unit>
    {
        public void Serialize(ref MessagePackWriter writer, Unit value, MessagePackSerializerOptions options)
        {
            writer.WriteArrayHeader(3);
            writer.Write(value.Id);
            writer.Write(value.Name);
            Write(ref writer, value.Position, options);
        }

        public Unit Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options)
        {
            reader.ReadArrayHeader();
            return new(reader.ReadInt32(), reader.ReadString()!, Read<double[]>(ref reader, options));
        }
    }

    sealed class SnapshotFormatter : IMessagePackFormatter<Snapshot>
    {
        public void Serialize(ref MessagePackWriter writer, Snapshot value, MessagePackSerializerOptions options)
        {
            writer.WriteArrayHeader(4);
            writer.Write(value.Time);
            Write(ref writer, value.Units, options);
            Write(ref writer, value.Leaders, options);
            Write(ref writer, value.Ledger, options);
        }

        public Snapshot Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options)
        {
            reader.ReadArrayHeader();
            return new(reader.ReadDateTime(), Read<List<Unit>>(ref reader, options),
                Read<Dictionary<string, Unit?>>(ref reader, options), Read<(Guid, decimal)>(ref reader, options));
        }
    }

    static void Write<T>(ref MessagePackWriter writer, T value, MessagePackSerializerOptions options) =>
        options.Resolver.GetFormatterWithVerify<T>().Serialize(ref writer, value, options);

    static T Read<T>(ref MessagePackReader reader, MessagePackSerializerOptions options) =>
        options.Resolver.GetFormatterWithVerify<T>().Deserialize(ref reader, options);

    public static void Run()
    {
        var options = new MessagePackSerializerOptions(CompositeResolver.Create(
            [new UnitFormatter(), new SnapshotFormatter()], [BuiltinResolver.Instance, DynamicGenericResolver.Instance]));
        List<Unit> units = [.. Enumerable.Range(0, 500).Select(i => new Unit(i * i - 40, $"pike {i % 7}", [i / 8.0, -i]))];
        var snapshot = new Snapshot(new DateTime(2020, 1, 2, 3, 4, 5, DateTimeKind.Utc), units,
            new() { ["north"] = units[9], ["south"] = null }, (new Guid(1, 2, 3, new byte[8]), 19.99m));

        byte[] small = MessagePackSerializer.Serialize(snapshot with { Units = units[..2] }, options);
        Console.WriteLine(Convert.ToHexString(small));
        Console.WriteLine(MessagePackSerializer.ConvertToJson(small, options));

        var compressing = options.WithCompression(MessagePackCompression.Lz4BlockArray);
        byte[] packed = MessagePackSerializer.Serialize(snapshot, compressing);
        var copy = (Snapshot)MessagePackSerializer.Deserialize(typeof(Snapshot), packed, compressing)!;
        Console.WriteLine($"{packed.Length} bytes: {copy.Time:o} {copy.Units.Sum(unit => unit.Id + unit.Position[0])} {copy.Leaders["north"]?.Name} {copy.Ledger}");

        try { MessagePackSerializer.Deserialize<Snapshot>(small.AsMemory(0, 20), options); }
        catch (MessagePackSerializationException error) { Console.WriteLine($"{error.Message} {error.InnerException?.GetType()}"); }
    }
}
