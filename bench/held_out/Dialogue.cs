// target: net10.0
// package: Scriban.Signed 7.6.1
using System.Linq;
using Scriban;

/// <summary>Fills in a merchant's lines from a template.</summary>
internal static class Dialogue
{
    private const string Source = """
        Welcome, {{ hero | string.capitalize }}!
        {{ for item in stock }}{{ if item.price > gold }}Save up for{{ else }}Buy{{ end }} {{ item.name }} at {{ item.price * 2 + 1 }}.
        {{ end }}
        """;

    private static int Main(string[] args) => Harness.Run("Dialogue", args, 150, Speak);

    private static long Speak(int visits)
    {
        var stock = Enumerable.Range(0, 40).Select(i => new { Name = "gem " + i, Price = i * 9 }).ToList();
        long sum = 0;
        for (int i = 0; i < visits; i++)
            sum = Checksum.Mix(sum, Template.Parse(Source).Render(new { Hero = "ada", Gold = i, Stock = stock }).Length);
        return sum;
    }
}
