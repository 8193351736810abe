// Each member has a type of its own, over which only the serializer's reflection makes a converter.
using System;
using System.Collections.Generic;
using System.Text.Json;

enum Rank { Low }
struct Spot { public int X { get; set; } }
struct Maybe;
struct InArray;
struct InList;
struct InMap;
struct InSet;
struct Unused;

sealed record Loot(Rank Rank, Spot Spot);

sealed class Save
{
    public Loot Loot { get; set; }
    public Maybe? Maybe { get; set; }
    public InArray[] Array { get; set; }
    public List<InList> List { get; set; }
    public Dictionary<string, InMap> Map { get; set; }
    public HashSet<InSet> Set { get; set; }
    public Endless<int> Endless { get; set; }
    Unused Hidden { get; set; }
}

sealed class Endless<T> { public Endless<List<T>> Next { get; set; } }

static class Serialized
{
    static void Main() => Console.WriteLine(JsonSerializer.Serialize(new Save()));
}
