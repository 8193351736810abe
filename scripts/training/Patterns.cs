// Regular expressions of the usual kinds, through each of Regex's ways to ask.
using System;
using System.Linq;
using System.Text.RegularExpressions;
using static Sample;

static class Patterns
{
    static readonly Regex[] All =
    [
        new(@"[\w.+-]+@[\w-]+\.[a-z]{2,}"),
        new(@"^(?<date>\d{4}-\d\d-\d\d) (?<level>[A-Z]+) +(?<text>.*)$", RegexOptions.Multiline),
        new(@"https?://[^\s/]+(?:/\S*)?"),
        new(@"\b(?:\d{1,3}\.){3}\d{1,3}\b"),
        new(@"<(\w+)[^>]*>(.*?)</\1>", RegexOptions.Singleline),
        new(@"\s+"),
        new(@"[,;:]\s*"),
        new("warning|error|timeout|refused", RegexOptions.IgnoreCase),
        new("dragor|belten|mulfin"),
        new("corha", RegexOptions.IgnoreCase | RegexOptions.CultureInvariant),
        new("finis"),
        new(@"\{\{(\w+)\}\}"),
        new(@"""(?:[^""\\]|\\.)*"""),
        new(@"(?<=id=)\d+(?!\d*px)"),
        new(@"^\s*(\w+)\s*=\s*(.+?)\s*$"),
        new(@"\b[A-Z][a-z]+\b"),
        new(@"(?>\w+)(?:or|en)?\.$"),
        new(@"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"),
    ];

    static readonly string[] Lines = Many(18, i => (i % 6) switch
    {
        0 => $"2024-03-{10 + i} INFO  {Sentence(8)}, id={i * 31}; from 10.0.{i}.7",
        1 => $"Write to {Word()}.{Word()}@example.org or see https://example.org/{Word()}.",
        2 => $"<p class=\"{Word()}\">{Sentence(6)} {{{{name}}}}</p> \u00e9t\u00e9",
        3 => $"  {Word()} = {i * 1.5e3} ",
        4 => $"Error: {Sentence(4)} was Refused after a TIMEOUT",
        _ => Sentence(14),
    });

    static void Main(string[] args) => Repeat(args, Ask, AskStatically);

    static void Ask()
    {
        foreach (Regex pattern in All)
        {
            foreach (string line in Lines)
            {
                Match match = pattern.Match(line);
                Use(pattern.IsMatch(line), match.Success, match.Value, match.Groups[1].Value, match.Groups["level"].Success);
                Use(pattern.Replace(line, "_"));
            }
            string text = string.Join('\n', Lines.Take(6));
            foreach (Match match in pattern.Matches(text))
                Use(match.Index, match.Groups.Count, match.Groups[0].Captures[0].ValueSpan.Length);
            foreach (ValueMatch match in pattern.EnumerateMatches(text))
                Use(match.Length);
            Use(pattern.Count(text), pattern.Split(text), pattern.Match(text).NextMatch(), pattern.IsMatch(text.AsSpan()));
            Use(pattern.Replace(text, "[$0 $1]"), pattern.Replace(text, match => match.Value.ToUpperInvariant()));
        }
    }

    static void AskStatically()
    {
        foreach (string line in Lines)
            Use(Regex.IsMatch(line, @"^\d+"), Regex.Replace(line, "[aeiou]", ""), Regex.Match(line, @"(\w+)$"), Regex.Escape(line));
    }
}
