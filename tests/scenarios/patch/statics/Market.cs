// Only an embedded resource changes.
using System;
using System.IO;
using System.Linq;
using Graft;

Console.WriteLine(Market.Describe());
HotUpdate.Apply(File.ReadAllBytes(args[0]));
Console.WriteLine(Market.Describe());

static class Market
{
    static readonly int[] Prices = [.. Assets.Read(typeof(Market).Assembly, "prices.txt").Split(' ').Select(int.Parse)];
    static readonly int Total = Prices.Sum();

    public static string Describe() => $"{string.Join(",", Prices)} {Total}";
}
