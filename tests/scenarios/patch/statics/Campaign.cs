// Patches the library that its own tables are made from. Usage: Campaign.dll ENGINE.dll
using System;
using System.IO;

Console.WriteLine(Tables.Read());
Graft.HotUpdate.Apply(File.ReadAllBytes(args[0]));
Console.WriteLine(Tables.Read());

static class Tables
{
    static readonly Item[] Items = [new(7)];
    static readonly int FirstLevel = Rules.Levels[0];

    public static string Read() => $"{Items[0].Damage} {FirstLevel} {Rules.Coins}";
}
