// target: net10.0
// package: Tommy 3.1.2
using System.IO;
using System.Text;
using Tommy;

/// <summary>Reads quests from TOML, and writes them out again.</summary>
internal static class Quests
{
    private static int Main(string[] args) => Harness.Run("Quests", args, 3000, Load);

    private static long Load(int count)
    {
        var text = new StringBuilder();
        for (int i = 0; i < count; i++)
            text.Append($"# Chapter {i / 10}\n[quests.q{i}]\ntitle = \"Find the lost \\\"ring\\\" {i}\"\nrepeats = true\nrewards = [{i}, 20, 300]\nplace = {{ map = 'caves', depth = {i % 9} }}\n\n");
        TomlTable quests = TOML.Parse(new StringReader(text.ToString()));
        using var saved = new StringWriter();
        quests.WriteTo(saved);
        return Checksum.Mix(quests["quests"].ChildrenCount, saved.ToString().Length);
    }
}
