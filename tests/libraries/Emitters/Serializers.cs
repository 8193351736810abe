using MessagePack;
using MessagePack.Resolvers;
using ProtoBuf;
using ProtoBuf.Meta;

// MessagePack's own resolvers, and protobuf-net.
public static class Serializers
{
    [Union(0, typeof(Move))]
    public interface IOrder;

    [MessagePackObject, ProtoContract]
    public sealed class Move : IOrder
    {
        [Key(0), ProtoMember(1)] public int Unit { get; set; }
        [Key(1), ProtoMember(2)] public List<float> Path { get; set; } = [];
        [Key(2), ProtoMember(3)] public DayOfWeek Day { get; set; }
        [Key(3), ProtoMember(4)] public Move? Next { get; set; }
    }

    public readonly record struct Score(string Player, long? Points);

    sealed record Private(int Number);

    static void ShowPacked<T>(T value, MessagePackSerializerOptions? options = null)
    {
        byte[] bytes = MessagePackSerializer.Serialize(value, options);
        Console.WriteLine(MessagePackSerializer.SerializeToJson(MessagePackSerializer.Deserialize<T>(bytes, options), options));
    }

    public static void Run()
    {
        var move = new Move { Unit = 3, Path = [1.5f, 2], Day = DayOfWeek.Friday, Next = new() { Unit = -1 } };
        ShowPacked<IOrder[]>([move]);
        ShowPacked(new Score("Ada", 40), ContractlessStandardResolver.Options);
        ShowPacked(new Private(5), ContractlessStandardResolverAllowPrivate.Options);

        RuntimeTypeModel model = RuntimeTypeModel.Create();
        model.Add<Move>();
        foreach (TypeModel each in new[] { RuntimeTypeModel.Default, model.Compile() })
        {
            var stream = new MemoryStream();
            each.Serialize(stream, move);
            Console.WriteLine($"{Convert.ToHexString(stream.ToArray())} {each.DeepClone(move).Next?.Unit}");
        }
    }
}
