// MemoryPack generates each type's formatter, and registers those of its members in a static constructor.
// package: MemoryPack 1.22.0
// interpreted: only
using System.Collections.Generic;
using MemoryPack;

var hero = new Save { Name = "Ada" };
byte[] stored = MemoryPackSerializer.Serialize(hero);
Test.Expect("Bo", () => RoundTrip(Save.Fresh()));
Test.Patch(args[0]);
Test.Expect("Ada 5 ", () => RoundTrip(hero));
Test.Expect("Bo 7 High", () => RoundTrip(Save.Fresh()));
Test.Expect("Ada 0 ", () => MemoryPackSerializer.Deserialize<Save>(stored));

static Save RoundTrip(Save save) => MemoryPackSerializer.Deserialize<Save>(MemoryPackSerializer.Serialize(save));

[MemoryPackable]
public partial class Save
{
    public string Name { get; set; }
#if V2
    public enum Rank { Low, High }
    public int Gold { get; set; } = 5;
    public List<Rank> Ranks { get; set; }
    public static Save Fresh() => new() { Name = "Bo", Gold = 7, Ranks = [Rank.High] };
    public override string ToString() => $"{Name} {Gold} {Ranks?[0]}";
#else
    public static Save Fresh() => new() { Name = "Bo" };
    public override string ToString() => Name;
#endif
}
